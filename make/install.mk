.PHONY: install reference

PREFIX = /usr/local

install: build
	@packaging/stage.sh '$(DESTDIR)$(PREFIX)' bin
	@echo 'Installed airgauge-bundle and airgauge-run in $(DESTDIR)$(PREFIX)/bin.'

# Rewrites docs/commands/ after a change to a command or a flag.
reference: build
	bin/bundle manual markdown >docs/commands/bundle.md
	bin/run manual markdown >docs/commands/run.md
	$(GO) test -trimpath -count=1 ./testscripts -run TestAPI -update-api
