version: "2"
run:
  build-tags: [interop]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      rules:
        offline:
          files: ["**/cmd/run/**", "**/runner/**", "**/gpu/**", "!$test"]
          deny:
            - pkg: airgauge/bundle/fetch
              desc: run must hold no code that reaches the internet
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: lax
    rules:
      # A failed close matters only after a write, and those callers check it.
      - linters: [errcheck]
        text: "Close` is not checked"
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [airgauge]
