package bench

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// lightServer answers for thousands of simulated clusters, each behind a token and a connection of its own. It has
// ConfigMaps, Secrets, Namespaces and Nodes, with get, list, watch and apply. It validates nothing, and fails the
// benchmark at any other request.
type lightServer struct {
	b        *testing.B
	server   *httptest.Server
	clusters sync.Map
	// writes counts the applies that are no dry runs.
	writes atomic.Int64
}

var lightResources = metav1.APIResourceList{GroupVersion: "v1", APIResources: []metav1.APIResource{
	{Name: "configmaps", Kind: "ConfigMap", Namespaced: true},
	{Name: "secrets", Kind: "Secret", Namespaced: true},
	{Name: "namespaces", Kind: "Namespace"},
	{Name: "nodes", Kind: "Node"},
}}

var requestParser = apirequest.RequestInfoFactory{
	APIPrefixes:          sets.NewString("api"),
	GrouplessAPIPrefixes: sets.NewString("api"),
}

func startLightServer(b *testing.B) *lightServer {
	b.Helper()
	s := &lightServer{b: b}
	s.server = httptest.NewUnstartedServer(s)
	s.server.EnableHTTP2 = true
	s.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.server.StartTLS()
	b.Cleanup(func() {
		s.server.CloseClientConnections()
		s.server.Close()
	})
	return s
}

// add makes a cluster, and returns its kubeconfig.
func (s *lightServer) add(name string) []byte {
	s.clusters.Store(name, newLightCluster())
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.server.Certificate().Raw})
	ca = append(ca, name...) // Clients with the same certificates would share one connection.
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: s.server.URL, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: name}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
	require.NoError(s.b, err)
	return content
}

func (s *lightServer) cluster(name string) *lightCluster {
	stored, _ := s.clusters.Load(name)
	cluster, _ := stored.(*lightCluster)
	return cluster
}

func (s *lightServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	cluster := s.cluster(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	info, _ := requestParser.NewRequestInfo(r)
	key := lightKey{resource: info.Resource, namespace: info.Namespace, name: info.Name}
	if key.resource == "namespaces" {
		key.namespace = ""
	}
	selector, _ := labels.Parse(r.URL.Query().Get("labelSelector"))
	reply := lightReply{ResponseWriter: w, metadataOnly: strings.Contains(r.Header.Get("Accept"), "as=Partial")}

	switch {
	case r.URL.Path == "/version":
		_, _ = io.WriteString(w, `{"gitVersion":"v1.36.0"}`)
	case r.URL.Path == "/api/v1":
		_ = json.NewEncoder(w).Encode(lightResources)
	case info.IsResourceRequest && info.Verb == "get":
		reply.object(key, cluster.get(key))
	case info.Verb == "list":
		objects, version := cluster.list(key, selector)
		reply.list(key, objects, version)
	case info.Verb == "watch":
		reply.events(r.Context(), cluster.watch(r.Context(), key, selector, r.URL.Query().Get("resourceVersion")))
	case r.Header.Get("Content-Type") == string(types.ApplyPatchType):
		s.apply(reply, r, cluster, key)
	default:
		s.b.Errorf("the light server does not know %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusNotImplemented)
	}
}

func (s *lightServer) apply(reply lightReply, r *http.Request, cluster *lightCluster, key lightKey) {
	var object lightObject
	if err := json.NewDecoder(r.Body).Decode(&object); err != nil {
		reply.WriteHeader(http.StatusBadRequest)
		return
	}
	dryRun := r.URL.Query().Has("dryRun")
	if !dryRun {
		s.writes.Add(1)
	}
	reply.object(key, cluster.apply(key, object, r.URL.Query().Get("fieldManager"), dryRun))
}

// lightReply writes a response in the form that the client has asked for.
type lightReply struct {
	http.ResponseWriter
	metadataOnly bool
}

var metadataType = metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadata"}

func (r lightReply) form(object *lightObject) *lightObject {
	if r.metadataOnly {
		return &lightObject{TypeMeta: metadataType, Metadata: object.Metadata}
	}
	return object
}

func (r lightReply) object(key lightKey, object *lightObject) {
	if object != nil {
		_ = json.NewEncoder(r).Encode(r.form(object))
		return
	}
	status := apierrors.NewNotFound(schema.GroupResource{Resource: key.resource}, key.name).ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	r.WriteHeader(http.StatusNotFound)
	_ = json.NewEncoder(r).Encode(status)
}

func (r lightReply) list(key lightKey, objects []*lightObject, version string) {
	list := struct {
		metav1.TypeMeta
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []*lightObject  `json:"items"`
	}{TypeMeta: metadataType, Metadata: metav1.ListMeta{ResourceVersion: version}, Items: []*lightObject{}}
	for _, resource := range lightResources.APIResources {
		if resource.Name == key.resource && !r.metadataOnly {
			list.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: resource.Kind}
		}
	}
	list.Kind += "List"
	for _, object := range objects {
		list.Items = append(list.Items, r.form(object))
	}
	_ = json.NewEncoder(r).Encode(list)
}

func (r lightReply) events(ctx context.Context, changes <-chan *lightObject) {
	encoder := json.NewEncoder(r)
	for {
		_ = http.NewResponseController(r.ResponseWriter).Flush()
		select {
		case <-ctx.Done():
			return
		case object := <-changes:
			_ = encoder.Encode(struct {
				Type   string       `json:"type"`
				Object *lightObject `json:"object"`
			}{Type: "MODIFIED", Object: r.form(object)})
		}
	}
}
