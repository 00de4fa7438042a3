version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Other packages reach these through promoted methods, which the linter does not follow.
      - linters: [unused]
        text: '\b(\w+Slot|taped|tapes(\.Of)?) is unused'
      - linters: [unused]
        path: internal/hidden/
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
