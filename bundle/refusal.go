package bundle

import (
	"fmt"
	"strings"

	"airgauge/bundle/manifest"
	"airgauge/internal/exit"
)

// Each refusal opens with one of four phrases, which users' scripts may match.
// None of them holds another's phrase, in its cause or in its hint.

func altered(format string, args ...any) error {
	return exit.Hint(exit.Errorf(exit.Refused, "altered: "+format, args...),
		"copy the bundle again from its source; if the same happens, do not use it, and tell whoever signed it")
}

func cutShort(where string) error {
	return exit.Hint(exit.Errorf(exit.Refused, "cut short: %s", where),
		"copy the bundle again and compare the sizes; a full disk or FAT32's limit of 4 GiB can stop a copy")
}

func tooNew(err error) error {
	return exit.Hint(exit.With(exit.Refused, err), "use a newer airgauge on this host, or make the bundle with this version")
}

func unknownSigner(ids []string, trust *manifest.Trust) error {
	err := fmt.Errorf("unknown signer: it names key %s; %s", strings.Join(ids, " and key "), trust)
	return exit.Hint(exit.With(exit.Refused, err),
		"get the signer's NAME.pub by a route that you trust, then pass --trust NAME.pub or copy it into ~/.config/airgauge/trust.d/")
}
