// Package hubtest is a Hugging Face Hub on loopback, for tests. It follows the
// Hub's protocol: a relative redirect for files in git, and a signed URL on a
// second server for large ones. It can also behave as mirrors and bad networks do.
package hubtest

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// What every repository has in common.
const (
	Commit    = "0123456789abcdef0123456789abcdef01234567"
	Branch    = "refs/pr/1" // at Commit, as main is
	Token     = "hf_opensGatedAndPrivate"
	Signature = "signedForTheCDN"
)

// Repo is a model repository and the way in which it is served.
type Repo struct {
	Files   map[string]string
	Large   []string // the files that the CDN serves
	License string

	Gated, Private bool
	NoAPI          bool // the API answers a bare 404
	NoHeaders      bool // no commit, digest, length or error code in any header
	// Body, if set, writes each file in place of the server.
	Body func(w http.ResponseWriter, r *http.Request, content string)
}

// Request is what a server saw of one request.
type Request struct {
	CDN                 bool
	Path, Authorization string
}

// Hub is a running server.
type Hub struct {
	// URL is the endpoint. It has a path, as a mirror's does.
	URL string

	repos map[string]Repo
	cdn   string

	mu       sync.Mutex
	requests []Request
}

const prefix = "/mirror"

// Start serves repos, keyed by ORG/REPO, until the test ends.
func Start(t testing.TB, repos map[string]Repo) *Hub {
	h := &Hub{repos: repos}
	hub, cdn := http.NewServeMux(), http.NewServeMux()
	hub.Handle(prefix+"/api/models/{org}/{repo}/revision/{rev}", h.route(revision))
	hub.Handle(prefix+"/api/models/{org}/{repo}/tree/{rev}", h.route(tree))
	hub.Handle(prefix+"/api/resolve-cache/models/{org}/{repo}/{rev}/{file}", h.route(fromGit))
	files := http.NewServeMux() // apart, since its pattern overlaps the API's
	files.Handle(prefix+"/{org}/{repo}/resolve/{rev}/{file}", h.route(h.resolve))
	hub.Handle("/", files)
	cdn.HandleFunc("/{org}/{repo}/{file}", h.fromCDN)
	h.cdn = h.serve(t, cdn, true)
	h.URL = h.serve(t, hub, false) + prefix
	return h
}

// Requests returns what both servers have received, in order.
func (h *Hub) Requests() []Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

func (h *Hub) serve(t testing.TB, handler http.Handler, isCDN bool) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.requests = append(h.requests, Request{isCDN, r.URL.EscapedPath(), r.Header.Get("Authorization")})
		h.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func repoName(r *http.Request) string { return r.PathValue("org") + "/" + r.PathValue("repo") }

func (repo Repo) set(w http.ResponseWriter, header, value string) {
	if !repo.NoHeaders {
		w.Header().Set(header, value)
	}
}

// route makes the checks that all of the Hub's routes share.
func (h *Hub) route(next func(http.ResponseWriter, *http.Request, Repo)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		repo, exists := h.repos[repoName(r)]
		file, authorization := r.PathValue("file"), r.Header.Get("Authorization")
		_, hasFile := repo.Files[file]
		allowed := authorization == "Bearer "+Token
		refuse := func(status int, header, value string) {
			repo.set(w, header, value)
			w.WriteHeader(status)
		}
		switch {
		case repo.NoAPI && file == "":
			http.NotFound(w, r)
		case strings.HasPrefix(authorization, "Bearer ") && !allowed:
			refuse(http.StatusUnauthorized, "X-Error-Message", "Invalid credentials in Authorization header")
		case !allowed && (!exists || repo.Private):
			refuse(http.StatusUnauthorized, "X-Error-Message", "Invalid username or password.")
		case !exists:
			refuse(http.StatusNotFound, "X-Error-Code", "RepoNotFound")
		case !slices.Contains([]string{"main", Branch, Commit}, r.PathValue("rev")):
			refuse(http.StatusNotFound, "X-Error-Code", "RevisionNotFound")
		case file != "" && repo.Gated && !allowed:
			refuse(http.StatusUnauthorized, "X-Error-Code", "GatedRepo")
		case file != "" && !hasFile:
			refuse(http.StatusNotFound, "X-Error-Code", "EntryNotFound")
		default:
			next(w, r, repo)
		}
	}
}

type object = map[string]any

func revision(w http.ResponseWriter, _ *http.Request, repo Repo) {
	var siblings []object
	for _, name := range slices.Sorted(maps.Keys(repo.Files)) {
		siblings = append(siblings, object{"rfilename": name})
	}
	_ = json.NewEncoder(w).Encode(object{"sha": Commit, "siblings": siblings, "cardData": object{"license": repo.License}})
}

func tree(w http.ResponseWriter, _ *http.Request, repo Repo) {
	var entries []object
	for name, content := range repo.Files {
		entry := object{"type": "file", "path": name, "size": len(content), "oid": gitID(content)}
		if slices.Contains(repo.Large, name) {
			entry["oid"], entry["lfs"] = gitID("a pointer"), object{"oid": largeID(content)}
		}
		entries = append(entries, entry)
	}
	_ = json.NewEncoder(w).Encode(entries)
}

func (h *Hub) resolve(w http.ResponseWriter, r *http.Request, repo Repo) {
	file := r.PathValue("file")
	repo.set(w, "X-Repo-Commit", Commit)
	if slices.Contains(repo.Large, file) {
		repo.set(w, "X-Linked-Etag", strconv.Quote(largeID(repo.Files[file])))
		http.Redirect(w, r, h.cdn+"/"+repoName(r)+"/"+file+"?Signature="+Signature, http.StatusFound)
		return
	}
	http.Redirect(w, r, prefix+"/api/resolve-cache/models/"+repoName(r)+"/"+Commit+"/"+file, http.StatusTemporaryRedirect)
}

func fromGit(w http.ResponseWriter, r *http.Request, repo Repo) {
	repo.set(w, "ETag", "W/"+strconv.Quote(gitID(repo.Files[r.PathValue("file")])))
	repo.send(w, r)
}

func (h *Hub) fromCDN(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("Signature") != Signature {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	w.Header().Set("ETag", strconv.Quote(largeID("the store's own hash, not the content's")))
	h.repos[repoName(r)].send(w, r)
}

func (repo Repo) send(w http.ResponseWriter, r *http.Request) {
	content := repo.Files[r.PathValue("file")]
	if repo.Body != nil {
		repo.Body(w, r, content)
		return
	}
	repo.set(w, "Content-Length", strconv.Itoa(len(content)))
	_ = http.NewResponseController(w).Flush() // or the server would add a length
	fmt.Fprint(w, content)
}

// Stall is a Repo.Body that goes silent half-way, until the client leaves.
func Stall(w http.ResponseWriter, r *http.Request, content string) {
	fmt.Fprint(w, content[:len(content)/2])
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

// Alter is a Repo.Body that changes the file but leaves it valid JSON.
func Alter(w http.ResponseWriter, _ *http.Request, content string) { fmt.Fprint(w, content, " ") }

func gitID(content string) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

func largeID(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }
