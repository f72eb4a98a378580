package manifest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"aead.dev/minisign"
)

// SecretKey signs bundles. Get one from GenerateKey or ParseSecretKey.
type SecretKey struct {
	// A function, so that no format verb or encoder can print the key.
	private func() minisign.PrivateKey
}

func newSecretKey(key minisign.PrivateKey) SecretKey {
	return SecretKey{func() minisign.PrivateKey { return key }}
}

// GenerateKey makes a new random key.
func GenerateKey() (SecretKey, error) {
	_, key, err := minisign.GenerateKey(rand.Reader)
	return newSecretKey(key), err
}

// ParseSecretKey reads a key in minisign's format. It calls password only if the
// key is encrypted; decrypting takes 1 GiB of memory and a few seconds.
func ParseSecretKey(text []byte, password func() (string, error)) (SecretKey, error) {
	text = tidyKey(text)
	var key minisign.PrivateKey
	switch {
	case minisign.IsEncrypted(text):
		if password == nil {
			return SecretKey{}, errors.New("the key needs a password")
		}
		word, err := password()
		if err != nil {
			return SecretKey{}, err
		}
		if key, err = minisign.DecryptKey(word, text); err != nil {
			return SecretKey{}, errors.New("the password is wrong, or the key is damaged")
		}
	case new(minisign.PublicKey).UnmarshalText(text) == nil:
		return SecretKey{}, errors.New("this is a public key, and signing takes the secret one (NAME.key)")
	case key.UnmarshalText(text) != nil:
		return SecretKey{}, errors.New("this is not a minisign secret key")
	}
	// A key without a password has no checksum. A damaged one would sign bundles
	// that are refused only after they have crossed the gap.
	k := newSecretKey(key)
	if !minisign.Verify(k.public(), nil, minisign.SignWithComments(key, nil, "", "")) {
		return SecretKey{}, errors.New("the key is damaged: its signatures do not verify")
	}
	return k, nil
}

// tidyKey undoes what pasting from a page or a mail does to a key's spaces.
func tidyKey(text []byte) []byte {
	return bytes.TrimSpace(bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")))
}

// ID returns the key's ID as 16 hex digits.
func (k SecretKey) ID() string { return keyID(k.private().ID()) }

func keyID(id uint64) string { return fmt.Sprintf("%016X", id) }

func (k SecretKey) public() minisign.PublicKey {
	public, _ := k.private().Public().(minisign.PublicKey)
	return public
}

// PublicKey returns the text of the key's .pub file.
func (k SecretKey) PublicKey() []byte {
	return fmt.Appendf(nil, "untrusted comment: minisign public key %s\n%s\n", k.ID(), k.public())
}

// Encode returns the text of the key's .key file, encrypted unless password is empty.
func (k SecretKey) Encode(password string) (text []byte, err error) {
	if password == "" {
		text, err = k.private().MarshalText()
	} else {
		text, err = minisign.EncryptKey(password, k.private())
	}
	return append(text, '\n'), err
}

// Sign returns the prehashed signature of a checksum list. It holds no time, so
// the same list and key give the same bytes.
func (k SecretKey) Sign(sums []byte) ([]byte, error) {
	if k.private == nil {
		return nil, errors.New("there is no key to sign with")
	}
	hashed := minisign.NewReader(bytes.NewReader(sums))
	if _, err := io.Copy(io.Discard, hashed); err != nil {
		return nil, err
	}
	return hashed.SignWithComments(k.private(), trustedComment, untrustedComment), nil
}
