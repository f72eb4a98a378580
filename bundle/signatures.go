package bundle

import (
	"slices"
	"strings"

	"airgauge/bundle/manifest"
)

// readSigned reads the checksum list and its signatures, and sets b's digest and
// signers. It returns the list, now trusted, and the header that follows.
func (b *Bundle) readSigned(a *archive, trust *manifest.Trust) (sums []byte, next header, err error) {
	if next, err = a.next(); err != nil {
		return nil, next, err
	}
	if err = expect(next, sumsPath); err != nil {
		return nil, next, err
	}
	if sums, err = a.readSmall(next, maxSums); err != nil {
		return nil, next, err
	}
	if next, err = a.next(); err != nil {
		return nil, next, err
	}
	if err = expect(next, signaturePath); err != nil {
		return nil, next, err
	}
	for strings.HasPrefix(next.name, sumsPath+".") {
		if err = b.readSignature(a, next, sums, trust); err != nil {
			return nil, next, err
		}
		if next, err = a.next(); err != nil {
			return nil, next, err
		}
	}
	if len(b.signers) == 0 {
		return nil, next, unknownSigner(b.unknown, trust)
	}
	b.digest = digestOf(sums)
	return sums, next, nil
}

func (b *Bundle) readSignature(a *archive, h header, sums []byte, trust *manifest.Trust) error {
	if len(b.signers)+len(b.unknown) == maxSignatures {
		return altered("there are more signatures than the limit of %d", maxSignatures)
	}
	signature, err := a.readSmall(h, maxSignature)
	if err != nil {
		return err
	}
	id, trusted, err := trust.Verify(sums, signature)
	switch {
	case err != nil:
		return altered("%s: %w", h.name, err)
	case h.name != signaturePath && h.name != countersignaturePath(id):
		return altered("%q holds a signature of key %s, so its name must be %q", h.name, id, countersignaturePath(id))
	case slices.Contains(b.signers, id), slices.Contains(b.unknown, id):
		return altered("the signature of key %s is repeated", id)
	case trusted:
		b.signers = append(b.signers, id)
	default:
		b.unknown = append(b.unknown, id)
	}
	return nil
}

func countersignaturePath(id string) string { return sumsPath + "." + id + ".minisig" }
