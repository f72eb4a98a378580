// Package bundle writes signed archives, and opens them into verified, read-only
// files. It holds no network code. docs/format.md describes the format and what
// it defends against.
//
// Write makes a bundle. Open is the only way to a Bundle, so holding one proves
// that the whole archive passed.
package bundle

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"airgauge/bundle/manifest"
)

const (
	sumsPath      = "SHA256SUMS"
	signaturePath = sumsPath + ".minisig"

	// These bound what is held in memory, mostly before any signature is checked.
	maxSums       = 32 << 20
	maxManifest   = 64 << 20
	maxSignature  = 4 << 10
	maxSignatures = 32
)

// Store holds files while they are verified.
type Store interface {
	// Reserve is called once, before any Add, with the bytes to be kept.
	Reserve(total int64) error
	// Add reads r to its end. Its bytes are not verified until Seal.
	Add(name string, size int64, r io.Reader) error
	// Seal is called only after everything has verified.
	Seal() (fs.FS, error)
	// Close is called when Open fails, and by Bundle.Close.
	Close() error
}

// Options say whom Open trusts and what it keeps.
type Options struct {
	Trust *manifest.Trust
	Store Store // nil keeps nothing
	// Select is called once, after the manifest and the profiles (keyed by NAME)
	// have verified. Files that keep rejects are hashed and dropped. A nil Select
	// or keep keeps all.
	Select func(m *manifest.Manifest, profiles map[string][]byte) (keep func(path string) bool)
}

// Bundle is an archive that has passed verification in full.
type Bundle struct {
	digest           string
	signers, unknown []string
	manifest         *manifest.Manifest
	files            fs.FS
	store            Store
}

// Digest identifies the contents, whoever signed them: "sha256:" and the hash of
// the checksum list.
func (b *Bundle) Digest() string { return b.digest }

// Signers returns the IDs of the trusted keys that signed, at least one.
func (b *Bundle) Signers() []string { return slices.Clone(b.signers) }

// UnknownSigners returns the key IDs that the other signatures claim. Nothing
// vouches for them.
func (b *Bundle) UnknownSigners() []string { return slices.Clone(b.unknown) }

// Manifest lists every file, kept or not. Callers must not change it.
func (b *Bundle) Manifest() *manifest.Manifest { return b.manifest }

// FS returns the files that were kept, by their paths in the bundle.
func (b *Bundle) FS() fs.FS { return b.files }

// Close releases the files.
func (b *Bundle) Close() error {
	store := b.store
	if b.store = nil; store == nil {
		return nil
	}
	return store.Close()
}

func digestOf(sums []byte) string { return "sha256:" + hashOf(sums) }

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// noStore stands in for a nil Store.
type noStore struct{}

func (noStore) Reserve(int64) error                { return nil }
func (noStore) Add(string, int64, io.Reader) error { return nil }
func (noStore) Seal() (fs.FS, error)               { return embed.FS{}, nil } // an empty file system
func (noStore) Close() error                       { return nil }
