package ingest

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// tree is a read-only file system of unpacked files.
type tree struct {
	root  string
	nodes map[string]*node
}

// node is a file or a folder, and its own fs.FileInfo.
type node struct {
	name     string
	data     *io.SectionReader // nil for a folder
	children []fs.DirEntry
}

func newTree() *tree { return &tree{".", map[string]*node{".": {name: "."}}} }

// put adds a file, or a folder if data is nil.
func (t *tree) put(name string, data *io.SectionReader) error {
	if old := t.nodes[name]; old != nil {
		if data == nil && old.IsDir() {
			return nil
		}
		return fmt.Errorf("the entry %.200q appears twice", name)
	}
	if err := t.put(path.Dir(name), nil); err != nil {
		return err
	}
	t.nodes[name] = &node{name: path.Base(name), data: data}
	parent := t.nodes[path.Dir(name)]
	parent.children = append(parent.children, fs.FileInfoToDirEntry(t.nodes[name]))
	return nil
}

// descend moves the root past folders that hold only another folder.
func (t *tree) descend() {
	for c := t.nodes[t.root].children; len(c) == 1 && c[0].IsDir(); c = t.nodes[t.root].children {
		t.root = path.Join(t.root, c[0].Name())
	}
}

func (t *tree) Open(name string) (fs.File, error) {
	n := t.nodes[path.Join(t.root, name)]
	switch {
	case n == nil || !fs.ValidPath(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	case n.IsDir():
		return &folder{n, slices.SortedFunc(slices.Values(n.children), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })}, nil
	}
	return file{io.NewSectionReader(n.data, 0, n.Size()), n}, nil
}

func (n *node) Name() string               { return n.name }
func (n *node) IsDir() bool                { return n.data == nil }
func (n *node) Stat() (fs.FileInfo, error) { return n, nil }
func (*node) ModTime() time.Time           { return time.Time{} }
func (*node) Sys() any                     { return nil }
func (*node) Close() error                 { return nil }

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

type file struct {
	*io.SectionReader
	*node
}

type folder struct {
	*node
	unread []fs.DirEntry
}

func (f *folder) Read([]byte) (int, error) { return 0, fmt.Errorf("%s is a folder", f.name) }

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := f.unread[:n]
	f.unread = f.unread[n:]
	return entries, nil
}
