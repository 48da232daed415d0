# Slipway loads no plugins, and the mere means to would keep the linker from dropping unused code.
export GOFLAGS := $(shell go env GOFLAGS) -tags=kustomize_disable_go_plugin_support

# Only packages with tests: the others would compile the Kubernetes servers again for the race detector.
WITH_TESTS = $(shell go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./api/... ./internal/... ./test/stored)
TESTED = $(filter-out $(if $(EXCEPT),$(shell go list $(EXCEPT))),$(WITH_TESTS))

CRDS = internal/kube/crds
CHART = charts/slipway
VERSION ?= 0.0.0-dev
# The default image in the files for clusterctl.
IMAGE ?=
PLATFORMS ?= linux/amd64 linux/arm64
# How many packages are tested at once. Two keep two cores busy, and each further one needs about 2 GB.
PACKAGES ?= 2
# Replays spend much of their time waiting, so more of them run at once than there are cores.
SHARDS ?= 4
HELM ?= helm
# The default is installed with micromamba. Without that, give the path of your own.
GOLANGCI_LINT ?= bin/golangci-lint
LINT_VERSION = 2.12.2
# Tests encrypt their files with the real program. As above, give the absolute path of your own if you lack micromamba.
SOPS ?= $(CURDIR)/bin/sops
SOPS_VERSION = 3.13.1
# Another simulator of IAM, against which the client is tested too.
MOTO ?= $(CURDIR)/bin/moto_server
MOTO_VERSION = 5.1.22

# Dozens of servers share the cores. As batch work on Linux, they do not interrupt each other whenever one wakes.
BATCH = $(shell chrt --batch 0 true 2>/dev/null && echo chrt --batch 0)

# golangci-lint's cache holds paths, so findings from one checkout are wrong in another.
export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache

export SLIPWAY_BINARY = $(CURDIR)/bin/slipway
export SLIPWAY_SOPS = $(SOPS)
export SLIPWAY_MOTO = $(MOTO)

.PHONY: dist build test test-unit test-upgrade test-helm test-packages test-e2e test-management test-worker test-live test-long programs race bench chaos lint generate

build:
	go build -ldflags=-s -o bin/ ./cmd/...

# One part after the other: side by side they starve each other's servers on two cores, until leases expire.
test: test-packages test-e2e test-management

# The packages whose tests do not use testenv, and so start no server.
test-unit: $(SOPS) $(MOTO)
	go test -ldflags=-s -vet=off $$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.TestImports}} {{.XTestImports}}{{end}}' \
		./api/... ./internal/... | grep -v internal/testenv | cut -d' ' -f1)

test-packages: build $(SOPS) $(MOTO)
	$(BATCH) go test $(RACE) -ldflags=-s -vet=off -count=1 -p=$(PACKAGES) -parallel=6 -timeout=30m $(TESTED)

test-e2e: build $(SOPS)
	$(BATCH) go test -ldflags=-s -vet=off -count=1 -parallel=3 -timeout=45m ./test/e2e ./test/clusterctl

# Other projects' programs that the tests run: Cluster API's managers and konnectivity.
programs:
	go build -ldflags=-s -o bin/programs/ tool
	go -C tools/konnectivity build -ldflags=-s -o ../../bin/programs/ tool

# It needs iproute2, and root or unprivileged user namespaces.
test-management: build programs
	$(BATCH) go test -ldflags=-s -vet=off -count=1 -timeout=45m ./test/management

# It boots a real worker in QEMU. See CONTRIBUTING.md.
test-worker: build programs bin/worker/disk
	go test -ldflags=-s -vet=off -count=1 -v -timeout=90m -run=TestARealWorker ./test/management -worker=$(CURDIR)/bin/worker

bin/worker/disk: test/management/worker-image.sh
	$< bin/worker $(MMDEBSTRAP_FLAGS)

# Each cloud's main flow: simulated, unless its manifests are given. With those it costs money. See CONTRIBUTING.md.
test-live: build
	$(BATCH) go test -tags=live,kustomize_disable_go_plugin_support -ldflags=-s -vet=off -count=1 -v -timeout=0 ./test/live \
		-rosa='$(abspath $(ROSA))' -powervs='$(abspath $(POWERVS))' -hosted='$(abspath $(HOSTED))' -management='$(abspath $(MANAGEMENT))'

# It builds the released commit, so it needs the whole history, or SLIPWAY_RELEASED_BINARY.
test-upgrade: build
	$(BATCH) go test -ldflags=-s -vet=off -count=1 -timeout=45m ./test/upgrade

# It compares Slipway with the real helm programs in HELM, on the charts in CHARTS. See CONTRIBUTING.md.
test-helm: build
	$(BATCH) go test -ldflags=-s -vet=off -count=1 -v -timeout=0 ./test/helm -helm='$(HELM)' -charts='$(abspath $(CHARTS))'

# It needs cgo, and so a C compiler, everywhere but on macOS.
race:
	$(MAKE) test-packages RACE=-race

# What a release needs besides `make test`, and CI has no time for.
test-long:
	$(MAKE) race TESTED=./internal/fleet/controllers/...
	$(MAKE) test-live ROSA= POWERVS= HOSTED=
	$(MAKE) chaos SHARDS=1 CHAOS=-sample=1
	$(MAKE) test-upgrade

BENCH = go test -ldflags=-s -vet=off -run='^$$' -timeout=0 -v ./test/bench \
	-helm='$(HELM)' -charts='$(abspath $(CHARTS))' -flux='$(abspath $(FLUX))'

# It takes over two hours. Those of real charts need CHARTS and HELM. See CONTRIBUTING.md.
# The soak mostly waits, so others run beside it. Each has its own process, since those in one process share a hub.
bench: build
	$(BENCH) -bench='Up|Repair|Work|Commit' -benchtime=7x
	$(BENCH) -bench='Charts' -benchtime=3x
	$(BENCH) -bench='ChartMemory|Scale|Pages' -benchtime=1x
	printf '%s\n' Soak SimulatedPowerVS SimulatedROSA Idle | xargs -P2 -I% $(BENCH) -bench=% -benchtime=1x

chaos: build $(SOPS)
	go list -test -export ./test/chaos >/dev/null
	seq $(SHARDS) | xargs -P0 -I% go test -ldflags=-s -vet=off -count=1 -v -timeout=0 ./test/chaos -shards=$(SHARDS) -shard=% $(CHAOS)

dist:
	rm -rf dist && mkdir -p dist/chart
	for platform in $(PLATFORMS); do \
		name=slipway_$(VERSION)_$$(echo $$platform | tr / _); \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath -ldflags='-s -w -X github.com/slipway-fleet/slipway/internal/kube/version.release=v$(VERSION)' -o dist/$$name/ ./cmd/... && \
		cp LICENSE README.md dist/$$name && tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name || exit 1; \
	done
	cp -R $(CHART) dist/chart
	sed -E 's/^(version|appVersion): .*/\1: $(VERSION)/' $(CHART)/Chart.yaml > dist/chart/slipway/Chart.yaml
	tar -C dist/chart -czf dist/slipway-$(VERSION).tgz slipway && rm -r dist/chart
	go run ./internal/clusterctl/write -chart=$(CHART) -version=$(VERSION) -image='$(IMAGE)' -to=dist
	cd dist && sha256sum *.*gz infrastructure-slipway/*/* > checksums.txt

lint: $(GOLANGCI_LINT)
	go vet ./...
	$(GOLANGCI_LINT) run ./...

generate: bin/controller-gen
	rm -f $(CRDS)/*/*.yaml
	bin/controller-gen object crd paths=./api/... output:crd:dir=$(CRDS)/slipway
	@# Conditions as the AWS and IBM Cloud providers write them have a severity, so a status from there stays valid.
	for crd in $(CRDS)/slipway/*_rosa*.yaml $(CRDS)/slipway/*_ibmpowervs*.yaml; do \
		awk '$$0 == "                    reason:" { print "                    severity:\n                      type: string" } 1' $$crd > $$crd.new && mv $$crd.new $$crd; \
	done
	@# The PowerVS kinds are also served as v1beta3, with the same schemas.
	for crd in $(CRDS)/slipway/*_ibmpowervs*.yaml; do \
		sed -e '1,/^  versions:$$/d' -e 's/^\(  [- ] name:\) v1beta2$$/\1 v1beta3/' -e 's/^    storage: true$$/    storage: false/' $$crd > $$crd.new && \
		cat $$crd.new >> $$crd && rm $$crd.new; \
	done
	bin/controller-gen crd:maxDescLen=0 output:crd:dir=$(CRDS)/upstream \
		paths=sigs.k8s.io/cluster-api/api/core/v1beta1 paths=sigs.k8s.io/cluster-api/api/core/v1beta2 \
		paths=open-cluster-management.io/api/cluster/v1 paths=open-cluster-management.io/api/addon/v1alpha1 \
		paths=open-cluster-management.io/api/work/v1 paths=sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2
	rm $(CRDS)/upstream/*_clusterclasses.yaml $(CRDS)/upstream/*_addondeploymentconfigs.yaml \
		$(CRDS)/upstream/*_appliedmanifestworks.yaml
	bin/controller-gen crd:maxDescLen=0 output:crd:dir=$(CRDS)/operator paths=open-cluster-management.io/api/operator/v1
	bin/controller-gen crd:maxDescLen=0 output:crd:dir=$(CRDS)/guest paths=github.com/openshift/api/config/v1
	find $(CRDS)/guest -type f ! -name '*_infrastructures.yaml' ! -name '*_dnses.yaml' ! -name '*_ingresses.yaml' -delete
	@# A chart can read only its own files.
	rm -rf $(CHART)/files && mkdir -p $(CHART)/files/crds $(CHART)/files/rights
	cp $(CRDS)/slipway/*.yaml $(CHART)/files/crds
	for domain in common fleet hosted hubaddons klusterlet powervs rosa; do \
		bin/controller-gen rbac:roleName=slipway-$$domain paths=./internal/manager/rbac/$$domain output:stdout > $(CHART)/files/rights/$$domain.yaml; \
	done
	go run ./$(CRDS)/reference > docs/api.md

bin/controller-gen: tools/gen/go.mod
	go -C tools/gen build -o ../../$@ sigs.k8s.io/controller-tools/cmd/controller-gen

bin/golangci-lint:
	micromamba create --yes --quiet --prefix $(CURDIR)/bin/conda --channel conda-forge golangci-lint=$(LINT_VERSION)
	ln -sf conda/bin/golangci-lint $@

$(CURDIR)/bin/sops:
	micromamba create --yes --quiet --prefix $(CURDIR)/bin/sops-env --channel conda-forge go-sops=$(SOPS_VERSION)
	ln -sf sops-env/bin/sops $@

$(CURDIR)/bin/moto_server:
	micromamba create --yes --quiet --prefix $(CURDIR)/bin/moto-env --channel conda-forge moto=$(MOTO_VERSION) flask flask-cors
	ln -sf moto-env/bin/moto_server $@
