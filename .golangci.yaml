version: "2"
run:
  build-tags: [live, kustomize_disable_go_plugin_support]
linters:
  default: standard
  enable:
  - bodyclose
  - containedctx
  - copyloopvar
  - depguard
  - durationcheck
  - errorlint
  - forbidigo
  - forcetypeassert
  - funlen
  - gocritic
  - gocyclo
  - lll
  - misspell
  - nolintlint
  - revive
  - testifylint
  - thelper
  - unconvert
  - unparam
  - usestdlibvars
  settings:
    depguard:
      rules:
        no-fakes:
          deny:
          - {pkg: sigs.k8s.io/controller-runtime/pkg/client/fake, desc: test against a real API server}
          - {pkg: k8s.io/client-go/kubernetes/fake, desc: test against a real API server}
        servers-are-linked-once:
          files: ["!**/internal/servers/*"]
          list-mode: lax
          allow: [k8s.io/kubernetes/cmd/kubeadm, k8s.io/kubernetes/pkg/kubelet/certificate/bootstrap]
          deny:
          - {pkg: k8s.io/kubernetes, desc: it would be linked into every test binary}
        # Imports point one way. Each layer may import only the packages under internal/ that it lists.
        api:
          list-mode: lax
          files: ["**/api/**", "!$test"]
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        kube:
          list-mode: lax
          files: ["**/internal/kube/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        cloud:
          list-mode: lax
          files: ["**/internal/cloud/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/cloud
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        controlplane:
          list-mode: lax
          files: ["**/internal/controlplane/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/controlplane
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        fleet:
          list-mode: lax
          files: ["**/internal/fleet/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/fleet
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
          - pkg: github.com/slipway-fleet/slipway/internal/fleet/controllers
        providers:
          list-mode: lax
          files: ["**/internal/providers/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/cloud
          - github.com/slipway-fleet/slipway/internal/controlplane
          - github.com/slipway-fleet/slipway/internal/providers
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        doctor:
          list-mode: lax
          files: ["**/internal/doctor/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/cloud
          - github.com/slipway-fleet/slipway/internal/providers
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        deploy:
          list-mode: lax
          files: ["**/internal/deploy/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/fleet
          - github.com/slipway-fleet/slipway/internal/providers/hosted/ingress
          - github.com/slipway-fleet/slipway/internal/providers/powervs/layout
          - github.com/slipway-fleet/slipway/internal/providers/powervs/lookup
          - github.com/slipway-fleet/slipway/internal/providers/powervs/tracker
          - github.com/slipway-fleet/slipway/internal/providers/rosa/access
          - github.com/slipway-fleet/slipway/internal/deploy
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
          - pkg: github.com/slipway-fleet/slipway/internal/fleet/controllers
        manager:
          list-mode: lax
          files: ["**/internal/manager/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/cloud
          - github.com/slipway-fleet/slipway/internal/controlplane
          - github.com/slipway-fleet/slipway/internal/fleet
          - github.com/slipway-fleet/slipway/internal/providers
          - github.com/slipway-fleet/slipway/internal/deploy
          - github.com/slipway-fleet/slipway/internal/manager
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        embedded:
          list-mode: lax
          files: ["**/internal/embedded/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/controlplane
          - github.com/slipway-fleet/slipway/internal/embedded
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        simulator:
          list-mode: lax
          files: ["**/internal/simulator/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/cloud
          - github.com/slipway-fleet/slipway/internal/controlplane
          - github.com/slipway-fleet/slipway/internal/providers/rosa/access
          - github.com/slipway-fleet/slipway/internal/simulator
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!$test"]
          allow:
          - github.com/slipway-fleet/slipway/internal/kube
          - github.com/slipway-fleet/slipway/internal/controlplane
          - github.com/slipway-fleet/slipway/internal/fleet
          - github.com/slipway-fleet/slipway/internal/providers/hosted/ingress
          - github.com/slipway-fleet/slipway/internal/providers/powervs/layout
          - github.com/slipway-fleet/slipway/internal/providers/powervs/lookup
          - github.com/slipway-fleet/slipway/internal/providers/powervs/tracker
          - github.com/slipway-fleet/slipway/internal/providers/rosa/access
          - github.com/slipway-fleet/slipway/internal/doctor
          - github.com/slipway-fleet/slipway/internal/embedded
          - github.com/slipway-fleet/slipway/internal/simulator
          - github.com/slipway-fleet/slipway/internal/deploy
          - github.com/slipway-fleet/slipway/internal/cli
          deny:
          - pkg: github.com/slipway-fleet/slipway/internal/
          - pkg: github.com/slipway-fleet/slipway/internal/deploy/gitsync
          - pkg: github.com/slipway-fleet/slipway/internal/fleet/controllers
        decisions-do-no-io:
          list-mode: lax
          files:
          - "**/internal/fleet/assignment/*"
          - "**/internal/fleet/desired/*"
          - "**/internal/fleet/plan/*"
          - "**/internal/fleet/render/*"
          - "**/internal/fleet/rollout/*"
          - "**/internal/providers/*/rules/*"
          deny:
          - {pkg: k8s.io/client-go, desc: the caller reads and writes}
          - {pkg: sigs.k8s.io/controller-runtime, desc: the caller reads and writes}
          - {pkg: net/http, desc: the caller reads and writes}
    forbidigo:
      forbid:
      - {pattern: '^time\.Sleep$', msg: wait on a condition}
    funlen: {lines: 80, statements: -1}
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard: {rules: '${base-path}/tools/lint/rules.go', failOn: all}
    gocyclo: {min-complexity: 15}
    lll: {line-length: 120, tab-width: 4}
    nolintlint: {require-explanation: true, require-specific: true}
    thelper:
      tb: {name: false}
  exclusions:
    presets: [std-error-handling]
    rules:
    - {path: '_test\.go', linters: [funlen]}
    # controller-gen reads a marker from one line.
    - {source: '^\s*// \+', linters: [lll]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/slipway-fleet/slipway]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
