package chart

import (
	"encoding/json"
	"errors"
	"fmt"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
)

type lookupFunc = func(apiVersion, kind, namespace, name string) (map[string]any, error)

// run renders the chart with Helm's engine, in a worker, and returns each object as JSON.
func (r *renderTask) run(lookUp lookupFunc, onRandomValue func(RandomValue)) ([][]byte, error) {
	loaded, err := load(r.Files)
	if err != nil {
		return nil, err
	}
	values, err := r.renderValues(loaded)
	if err != nil {
		return nil, err
	}

	// Helm installs the crds folders before it reads the cluster's APIs.
	var out output
	if err := out.addCRDs(loaded.CRDObjects()); err != nil {
		return nil, err
	}
	capabilities, _ := values["Capabilities"].(*common.Capabilities)
	values["Capabilities"] = withAPIs(capabilities, out.apis)

	functions := repeatableFuncs(r.Seed, r.Time, r.KeptValues, onRandomValue)
	if r.CanLookUp {
		functions["lookup"] = lookUp
	}
	if r.ToShare {
		refuseUnshared(functions)
	}
	functions["getHostByName"] = func(string) (string, error) { return "", errors.New("it is not supported") }
	texts, err := engine.Engine{CustomTemplateFuncs: functions}.Render(loaded, values)
	if err != nil {
		return nil, err
	}
	return out.finish(texts)
}

// renderValues returns the top-level object that templates see: .Values, .Release, .Capabilities and so on.
func (r *renderTask) renderValues(loaded *helm.Chart) (common.Values, error) {
	capabilities, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	wanted := loaded.Metadata.KubeVersion
	actual := capabilities.KubeVersion.String()
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, actual) {
		return nil, fmt.Errorf("it needs Kubernetes %s, and the cluster has %s", wanted, actual)
	}

	// encoding/json reads every number as a float, as Helm does.
	var values map[string]any
	if err := json.Unmarshal(r.Values, &values); err != nil {
		return nil, err
	}
	if err := setVariables(loaded, values, r.Variables); err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return nil, err
	}

	options := common.ReleaseOptions{
		Name:      r.Name,
		Namespace: r.Namespace,
		Revision:  r.Number,
		IsInstall: !r.Upgrade,
		IsUpgrade: r.Upgrade,
	}
	const skipHelmSchemaCheck = true // checkValues replaces it.
	top, err := commonutil.ToRenderValuesWithSchemaValidation(
		loaded, values, options, capabilities, skipHelmSchemaCheck)
	if err != nil {
		return nil, err
	}
	merged, _ := top["Values"].(common.Values)
	return top, checkValues(loaded, merged)
}

func (r *renderTask) capabilities() (*common.Capabilities, error) {
	capabilities := common.DefaultCapabilities.Copy()
	if r.Version == "" {
		return capabilities, nil
	}

	version, err := common.ParseKubeVersion(r.Version)
	if err != nil {
		return nil, err
	}
	capabilities.KubeVersion = *version
	capabilities.APIVersions = r.APIs
	return capabilities, nil
}
