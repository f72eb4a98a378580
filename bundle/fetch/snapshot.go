package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"airgauge/internal/exit"
)

// maxListingBytes holds the listing of a repository with 100,000 files.
const maxListingBytes = 64 << 20

// Snapshot is a model repository at one revision. A mirror may withhold any of
// the facts about it; those stay empty. It is not safe for concurrent use.
type Snapshot struct {
	// Origin is the repository's URL, without credentials.
	Origin string
	// Commit is the commit that every download is made at. Where the server has
	// no API, the first download that names a commit sets it.
	Commit string
	// License is the name that the repository's card gives its licence.
	License string
	// Files lists the repository's paths.
	Files []string

	client         *client
	repo, revision string
	digests        map[string]string // by path, as the listing gives them
}

// Pin resolves a branch, tag or commit of the model repository ORG/REPO. An
// empty revision means main.
func (h Hub) Pin(ctx context.Context, repo, revision string) (*Snapshot, error) {
	if !regexp.MustCompile(`^\w[\w.-]{0,95}/\w[\w.-]{0,95}$`).MatchString(repo) {
		return nil, exit.Usagef("%q is not a repository name of the form ORG/REPO", repo)
	}
	if revision == "." || strings.Contains(revision, "..") {
		return nil, exit.Usagef("%q is not the name of a revision", revision)
	}
	c, err := newClient(h)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{
		Origin: c.endpoint.String() + "/" + repo, Commit: hexOf(revision, sha1Digits),
		client: c, repo: repo, revision: cmp.Or(revision, "main"), digests: map[string]string{},
	}
	if err := s.describe(ctx); err != nil {
		return nil, err
	}
	return s, s.list(ctx)
}

// at returns the revision to ask for, as one segment of a path.
func (s *Snapshot) at() string { return url.PathEscape(cmp.Or(s.Commit, s.revision)) }

// pin takes note of the commit that a reply claims to come from.
func (s *Snapshot) pin(claimed string) error {
	commit := hexOf(claimed, sha1Digits)
	if commit != "" && s.Commit != "" && commit != s.Commit {
		return exit.Hint(fmt.Errorf("asked for commit %s, got %s", s.Commit, commit),
			"the mirror does not serve that commit: ask for the one it has, or change HF_ENDPOINT")
	}
	s.Commit = cmp.Or(s.Commit, commit)
	return nil
}

func (s *Snapshot) describe(ctx context.Context) error {
	var info struct {
		SHA      string
		Siblings []struct{ RFilename string }
		CardData map[string]any
	}
	if err := s.query(ctx, "revision", &info); err != nil {
		return err
	}
	for _, file := range info.Siblings {
		s.Files = append(s.Files, file.RFilename)
	}
	s.License = license(info.CardData)
	return s.pin(info.SHA)
}

// list learns the digests of the top folder's files, which spares relying on
// headers that mirrors drop or replace.
func (s *Snapshot) list(ctx context.Context) error {
	var tree []struct {
		Path, OID string
		LFS       *struct{ OID string }
	}
	err := s.query(ctx, "tree", &tree)
	for _, file := range tree {
		if file.LFS != nil {
			file.OID = file.LFS.OID // the other is that of the pointer
		}
		s.digests[file.Path] = parseDigest(file.OID)
	}
	// A gated repository may hide its listing. The download will say so.
	if exit.Code(err) == exit.Usage {
		return nil
	}
	return err
}

// query decodes an API route's answer into v, if the server offers the route.
func (s *Snapshot) query(ctx context.Context, route string, v any) error {
	err := s.client.get(ctx, "/api/models/"+s.repo+"/"+route+"/"+s.at(), nil, func(body io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(body, maxListingBytes))
		_ = json.Unmarshal(data, v) // a web page or a field of another type leaves those facts unknown
		return err
	})
	if _, ok := errors.AsType[unexplained](err); ok {
		return nil
	}
	if err != nil && exit.Code(err) != exit.Usage {
		return fmt.Errorf("looking up the repository's files: %w", err)
	}
	return err
}

// license reads a model card's licence, which is a name or a list of them.
func license(card map[string]any) string {
	values, isList := card["license"].([]any)
	if !isList {
		values = []any{card["license"]}
	}
	plain := regexp.MustCompile(`^[ -~]{1,100}$`)
	var names []string
	for _, value := range values {
		name, _ := value.(string)
		if own, _ := card["license_name"].(string); name == "other" && own != "" {
			name = own
		}
		if plain.MatchString(name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
