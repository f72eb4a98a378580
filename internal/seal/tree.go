//go:build linux

package seal

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// tree is the fs.FS of a store: every file and folder, by its full name.
type tree map[string]*node

// node is a file or, with no data, a folder. It is its own fs.FileInfo.
type node struct {
	name     string
	data     *io.SectionReader
	children []fs.DirEntry
}

func newTree() tree { return tree{".": {name: "."}} }

// add enters a file, or with nil data a folder, and the folders above it.
func (t tree) add(name string, data *io.SectionReader) error {
	if !fs.ValidPath(name) {
		return fs.ErrInvalid
	}
	if old := t[name]; old != nil {
		if old.IsDir() && data == nil {
			return nil
		}
		return fs.ErrExist
	}
	if err := t.add(path.Dir(name), nil); err != nil {
		return err
	}
	n, parent := &node{name: path.Base(name), data: data}, t[path.Dir(name)]
	t[name] = n
	parent.children = append(parent.children, fs.FileInfoToDirEntry(n))
	return nil
}

func (t tree) sort() {
	for _, n := range t {
		slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
}

func (t tree) find(op, name string) (*node, error) {
	if n := t[name]; n != nil {
		return n, nil
	}
	err := fs.ErrNotExist
	if !fs.ValidPath(name) {
		err = fs.ErrInvalid
	}
	return nil, &fs.PathError{Op: op, Path: name, Err: err}
}

func (t tree) Open(name string) (fs.File, error) {
	n, err := t.find("open", name)
	if err != nil {
		return nil, err
	}
	if n.IsDir() {
		return &folder{handle{n}, name, n.children}, nil
	}
	return file{handle{n}, io.NewSectionReader(n.data.Outer())}, nil
}

func (t tree) Stat(name string) (fs.FileInfo, error) {
	n, err := t.find("stat", name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := t.find("readdir", name)
	if err != nil {
		return nil, err
	}
	if !n.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: syscall.ENOTDIR}
	}
	return slices.Clone(n.children), nil
}

func (n *node) Name() string       { return n.name }
func (n *node) IsDir() bool        { return n.data == nil }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) Sys() any           { return nil }

func (n *node) Size() int64 {
	if n.IsDir() {
		return 0
	}
	return n.data.Size()
}

func (n *node) Mode() fs.FileMode {
	if n.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

// handle is what open files and folders share. It owns no descriptor.
type handle struct{ node *node }

func (h handle) Stat() (fs.FileInfo, error) { return h.node, nil }
func (h handle) Close() error               { return nil }

type file struct {
	handle
	*io.SectionReader
}

type folder struct {
	handle
	path   string
	unread []fs.DirEntry
}

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.path, Err: syscall.EISDIR}
}

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := slices.Clone(f.unread[:n])
	f.unread = f.unread[n:]
	return entries, nil
}
