package source

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// kustomizeMu allows one build at a time, because Kustomize keeps its schema in a global variable.
var kustomizeMu sync.Mutex

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

func hasKustomization(files filesys.FileSystem, folder string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		return files.Exists(path.Join(folder, name))
	})
}

// kustomize builds a folder.
func kustomize(guarded *guardedFiles, folder string) ([]document.File, error) {
	kustomizeMu.Lock()
	defer kustomizeMu.Unlock()
	guarded.folders = map[string]string{}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(guarded, folder)
	// Check for a refusal first, because Kustomize treats a file that it cannot read as missing.
	if guarded.refusal != nil {
		return nil, guarded.refusal
	}
	if err != nil {
		return nil, err
	}
	if err := guarded.checkSecrecy(built); err != nil {
		return nil, err
	}
	text, err := built.AsYaml()
	return []document.File{{Name: filepath.Join(folder, "(as Kustomize builds it)"), Content: text}}, err
}

// guardedFiles refuses to read a kustomization that would make Kustomize run git or helm or use the network, and any
// file whose YAML aliases would expand without end. It decrypts what it reads.
type guardedFiles struct {
	filesys.FileSystem
	// fetched forbids the plugins that could load files from anywhere.
	fetched   bool
	decrypter *sops.Decrypter
	aliases   document.AliasBudget
	refusal   error
	// folders holds the folder of each kustomization, by the file that has its text.
	folders map[string]string
	// stored holds what was read, as it is stored. It is all that is in the open.
	stored       []byte
	hasDecrypted bool
}

// CleanedAbs resolves links, after which Kustomize reads a kustomization under its target's name.
func (g *guardedFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	folder, file, err := g.FileSystem.CleanedAbs(name)
	if err == nil && isKustomization(filepath.Base(name)) {
		g.folders[folder.Join(file)] = filepath.Dir(name)
	}
	return folder, file, err
}

// checkSecrecy refuses a build that has copied decrypted text out of a Secret, as a replacement or a generator can.
func (g *guardedFiles) checkSecrecy(built resmap.ResMap) error {
	for _, object := range built.Resources() {
		if !g.hasDecrypted || object.GetKind() == "Secret" {
			continue
		}
		fields, err := object.Map()
		if err != nil {
			return err
		}
		if g.decrypter.Reveals(fmt.Sprint(fields), g.stored) {
			return fmt.Errorf("the kustomization copies an encrypted value into %s %s, where it would be in the open; "+
				"refer to the Secret instead", object.GetKind(), object.GetName())
		}
	}
	return nil
}

func (g *guardedFiles) ReadFile(name string) ([]byte, error) {
	content, err := g.FileSystem.ReadFile(name)
	if err != nil {
		return nil, err
	}
	stored := content
	err = g.aliases.Check(content)
	if err == nil {
		content, err = g.decrypter.Manifests(content)
	}
	if err != nil {
		g.refusal = fmt.Errorf("%s: %w", name, err)
		return nil, g.refusal
	}
	g.stored = append(g.stored, stored...)
	g.hasDecrypted = g.hasDecrypted || !bytes.Equal(content, stored)
	folder, isLinked := g.folders[name]
	if !isKustomization(filepath.Base(name)) && !isLinked {
		return content, nil
	}

	var parsed types.Kustomization
	if err := parsed.Unmarshal(content); err != nil {
		return content, nil // Kustomize reports the syntax error itself.
	}
	if problem := g.problem(parsed, folder); problem != "" {
		g.refusal = fmt.Errorf("%s: %s", name, problem)
		return nil, g.refusal
	}
	return content, nil
}

var remoteLocation = regexp.MustCompile(`(?i)(^|=)([a-z]+:|[a-z][a-z0-9-]*@|github\.com[/:])`)

// problem says why a kustomization is refused, or returns "".
func (g *guardedFiles) problem(k types.Kustomization, folder string) string {
	plugins := slices.Concat(k.Generators, k.Transformers, k.Validators)
	mayLoadFiles := func(plugin string) bool { return g.mayLoadFiles(plugin, folder) }
	switch {
	case len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0:
		return "helmCharts is not supported; make the chart an add-on of its own, with helm"
	case g.fetched && slices.ContainsFunc(plugins, mayLoadFiles):
		return "generators, transformers and validators are supported only in a local folder, except for these, " +
			"each in a file or inline: " + strings.Join(selfContained, ", ")
	}
	for _, location := range locationsIn(k) {
		if remoteLocation.MatchString(location) {
			return Redact(location) + " is remote, which is not supported; " +
				"keep a copy of it, or make it an add-on of its own"
		}
	}
	for _, plugin := range plugins {
		if !isInlineYAML(plugin) && remoteLocation.MatchString(plugin) {
			return "remote generators, transformers and validators are not supported"
		}
	}
	return ""
}

// selfContained are the built-in transformers whose settings name no other file.
var selfContained = []string{
	"AnnotationsTransformer", "ImageTagTransformer", "LabelTransformer", "NamespaceTransformer",
	"PrefixSuffixTransformer", "PrefixTransformer", "ReplicaCountTransformer", "SuffixTransformer",
}

// mayLoadFiles is true of a folder too, since its kustomization could turn one kind of plugin into another.
func (g *guardedFiles) mayLoadFiles(plugin, folder string) bool {
	text := []byte(plugin)
	if !strings.Contains(plugin, ":") {
		var err error
		text, err = g.FileSystem.ReadFile(path.Join(folder, plugin))
		if err != nil || path.IsAbs(plugin) {
			return true
		}
	}
	if g.aliases.Check(text) != nil {
		return true
	}
	settings, err := kio.FromBytes(text)
	return err != nil || len(settings) == 0 || slices.ContainsFunc(settings, func(each *yaml.RNode) bool {
		return each.GetApiVersion() != konfig.BuiltinPluginApiVersion || !slices.Contains(selfContained, each.GetKind())
	})
}

// isInlineYAML tells inline YAML from a location, in the fields that accept either.
func isInlineYAML(value string) bool { return strings.Contains(value, "\n") }

// locationsIn returns every file, folder and URL that a kustomization refers to, except its plugins.
//
//nolint:staticcheck // Kustomize still reads the deprecated fields.
func locationsIn(k types.Kustomization) []string {
	all := slices.Concat(k.Resources, k.Bases, k.Components, k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		all = append(all, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge {
		if !isInlineYAML(string(patch)) {
			all = append(all, string(patch))
		}
	}
	for _, replacement := range k.Replacements {
		all = append(all, replacement.Path)
	}
	sources := func(pairs types.KvPairSources) []string {
		return slices.Concat(pairs.FileSources, pairs.EnvSources, []string{pairs.EnvSource})
	}
	for _, generator := range k.ConfigMapGenerator {
		all = append(all, sources(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		all = append(all, sources(generator.KvPairSources)...)
	}
	return all
}
