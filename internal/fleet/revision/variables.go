package revision

import (
	"context"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// maxValueBytes lets a cluster's current, last good and next values fit in one Secret.
const maxValueBytes = 256 << 10

// definedValues reads the values that a definition has for all clusters. With an error, it returns those that it could
// read, whose placeholders can still be checked.
func (l *Library) definedValues(ctx context.Context, namespace string, definition fleetv1.AddOn) (Values, error) {
	values := Values{
		Variables: map[string]Value{},
		Patches:   definition.Patches,
		Ignore:    definition.Ignore,
		Recreate:  definition.Recreate,
	}
	if helm := definition.Helm; helm != nil && helm.ReleaseName != definition.Name {
		values.ReleaseName = helm.ReleaseName
	}

	settings := addon.DefinitionLayer(definition).Chart()
	var err error
	if settings.Values != nil && len(settings.ValuesFiles)+len(settings.ValuesFrom) == 0 {
		values.Chart = settings.Values.Raw
	} else {
		values.Files, err = l.valuesFiles(ctx, namespace, settings)
	}
	if err != nil {
		return values, err
	}

	for _, variable := range definition.Variables {
		if addon.LabelOf(variable) != "" {
			continue // Each cluster has its own value.
		}
		value, err := l.valueOf(ctx, namespace, variable)
		if err != nil {
			return values, err
		}
		values.Variables[variable.Name] = value
	}
	return values, values.checkSize()
}

// valuesFiles reads a layer's valuesFiles, valuesFrom and values, in that order. With an error, it returns the others.
func (l *Library) valuesFiles(
	ctx context.Context, namespace string, settings fleetv1.HelmOverride,
) ([]ValuesFile, error) {
	var files []ValuesFile
	for i, text := range settings.ValuesFiles {
		content, err := helmvalues.ToJSON([]byte(text))
		if err != nil {
			return nil, lifecycle.Stalled(addon.ReasonInvalid, "valuesFiles[%d]: %v", i, err)
		}
		files = append(files, ValuesFile{Values: content})
	}

	var firstErr error
	for _, from := range settings.ValuesFrom {
		file, err := l.valuesFrom(ctx, namespace, from)
		if err == nil {
			files = append(files, file)
		} else if firstErr == nil {
			firstErr = err
		}
	}

	if settings.Values != nil {
		files = append(files, ValuesFile{Values: settings.Values.Raw})
	}
	return files, firstErr
}

func (l *Library) valuesFrom(ctx context.Context, namespace string, from fleetv1.ValuesSource) (ValuesFile, error) {
	object, key := addon.SourceOfValues(from)
	reference := keyReference{sourceKey: sourceKey{object, namespace}, key: key, reader: "valuesFrom"}
	value, err := l.readKey(ctx, reference)
	if err != nil {
		return ValuesFile{}, err
	}
	content, err := helmvalues.ToJSON([]byte(value.Text))
	if err != nil {
		return ValuesFile{}, reference.refuse(helmvalues.ErrInvalid.Error())
	}
	return ValuesFile{Values: content, Secret: value.Secret, Salt: value.Salt}, nil
}

func (v Values) checkSize() error {
	if size := len(v.encode()); size > maxValueBytes {
		return lifecycle.Stalled("TooLarge", "its values have %d bytes, and the limit is %d", size, maxValueBytes)
	}
	return nil
}

func (l *Library) valueOf(ctx context.Context, namespace string, variable fleetv1.Variable) (Value, error) {
	object, key := addon.SourceOf(variable)
	if object.Name == "" {
		return Value{Text: variable.Value.Text, Type: variable.Value.Type}, nil
	}
	return l.readKey(ctx, keyReference{
		sourceKey: sourceKey{object, namespace},
		key:       key,
		reader:    "variable " + variable.Name,
	})
}

// keyReference is a key of a Secret or ConfigMap, with the name of what reads it.
type keyReference struct {
	sourceKey

	key, reader string
}

func (r keyReference) refuse(cause string) error {
	return lifecycle.Stalled("NoValue", "%s reads the key %s of %s %s/%s, which %s",
		r.reader, r.key, r.Kind, r.namespace, r.Name, cause)
}

func (l *Library) readKey(ctx context.Context, reference keyReference) (Value, error) {
	object, err := l.readValueSource(ctx, reference.sourceKey)
	text, present := object.data[reference.key]
	switch {
	case apierrors.IsNotFound(err):
		return Value{}, reference.refuse("does not exist; create it")
	case err != nil:
		return Value{}, err
	case !present:
		return Value{}, reference.refuse("has no such key")
	case !utf8.ValidString(text):
		return Value{}, reference.refuse("is not UTF-8 text")
	}
	return Value{Text: text, Secret: reference.Kind == "Secret", Salt: object.salt}, nil
}

type sourceKey struct {
	addon.Source
	namespace string
}

func (k sourceKey) objectKey() client.ObjectKey {
	return client.ObjectKey{Namespace: k.namespace, Name: k.Name}
}

// sourceData is a Secret or ConfigMap as it was last read.
type sourceData struct {
	data map[string]string
	// salt is a Secret's UID, and empty for a ConfigMap.
	salt            types.UID
	resourceVersion string
	readAt          time.Time
}

// readValueSource returns the data of a Secret or ConfigMap. The data always comes from the API server, so a lagging
// cache can never bring back an earlier value. It is read again only after a change or a reconcile request.
func (l *Library) readValueSource(ctx context.Context, source sourceKey) (sourceData, error) {
	remembered, _ := l.sources.Get(source)
	if data, ok := remembered.(sourceData); ok && l.isCurrent(ctx, source, data) {
		return data, nil
	}

	data, err := l.readLive(ctx, source)
	if err != nil {
		return sourceData{}, err
	}
	l.sources.Add(source, data)
	return data, nil
}

// isCurrent reports whether data was read after the last reconcile request, and the cache shows nothing newer.
func (l *Library) isCurrent(ctx context.Context, source sourceKey, data sourceData) bool {
	if !data.readAt.After(lifecycle.LastRequestTime(ctx)) {
		return false
	}

	var cached client.Object = &corev1.Secret{}
	if source.Kind == "ConfigMap" {
		cached = &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: source.Kind}}
	}
	err := l.cache.Get(ctx, source.objectKey(), cached)
	return err == nil && !lifecycle.Newer(cached.GetResourceVersion(), data.resourceVersion)
}

func (l *Library) readLive(ctx context.Context, source sourceKey) (sourceData, error) {
	now := time.Now()
	if source.Kind == "ConfigMap" {
		var configMap corev1.ConfigMap
		if err := l.live.Get(ctx, source.objectKey(), &configMap); err != nil {
			return sourceData{}, err
		}
		data := addon.ConfigMapData(&configMap)
		return sourceData{data: data, resourceVersion: configMap.ResourceVersion, readAt: now}, nil
	}

	var secret corev1.Secret
	if err := l.live.Get(ctx, source.objectKey(), &secret); err != nil {
		return sourceData{}, err
	}
	data := map[string]string{}
	for key, content := range secret.Data {
		data[key] = string(content)
	}
	return sourceData{data: data, salt: secret.UID, resourceVersion: secret.ResourceVersion, readAt: now}, nil
}
