package manifest

import (
	"errors"
	"fmt"
	"math/bits"

	"aead.dev/minisign"
)

const (
	// No signature covers the untrusted comment, so it is fixed. This is stock
	// minisign's default, which lets that program countersign.
	untrustedComment = "signature from minisign secret key"
	trustedComment   = "airgauge bundle"
)

// Verify checks one signature of a checksum list. It returns the signer's key ID,
// and whether that key is trusted and the signature good. An error means that the
// list or the signature was changed. A nil Trust trusts nobody.
func (t *Trust) Verify(sums, signature []byte) (id string, trusted bool, err error) {
	sig, err := parseSignature(signature)
	if err != nil {
		return "", false, err
	}
	id = keyID(sig.KeyID)
	if t == nil {
		return id, false, nil
	}
	for _, key := range t.keys {
		if minisign.Verify(key, sums, signature) {
			return id, true, nil
		}
	}
	for _, key := range t.keys {
		// One base64 character holds six bits. Random IDs are that close about once
		// in 10^11, so this is damage and not a stranger's key.
		if bits.OnesCount64(key.ID()^sig.KeyID) <= 6 {
			return id, false, fmt.Errorf("the checksum list and its signature by trusted key %s do not match", keyID(key.ID()))
		}
	}
	return id, false, nil
}

// parseSignature admits one spelling of each signature. minisign itself lets
// comments, line ends and base64's spare bits vary.
func parseSignature(text []byte) (sig minisign.Signature, err error) {
	switch {
	case sig.UnmarshalText(text) != nil, sig.String() != string(text):
		err = errors.New("the signature is not the four lines that minisign writes")
	case sig.Algorithm != minisign.HashEdDSA:
		err = errors.New("the signature is not of the prehashed kind")
	case sig.UntrustedComment != untrustedComment:
		err = fmt.Errorf("the signature's untrusted comment is not %q", untrustedComment)
	}
	return sig, err
}
