package rosa

import (
	"io"
	"net/http"
	"strings"
)

const (
	accountsPath   = "/api/accounts_mgmt/v1"
	labelsPath     = accountsPath + "/organizations/{organization}/labels"
	apiPath        = "/api/clusters_mgmt/v1"
	clusterPath    = apiPath + "/clusters/{cluster}"
	poolsPath      = clusterPath + "/node_pools"
	forwardersPath = clusterPath + "/control_plane/log_forwarders"
	authsPath      = clusterPath + "/external_auth_config/external_auths"
	breakGlassPath = clusterPath + "/break_glass_credentials"
	adminsPath     = clusterPath + "/groups/cluster-admins/users"
	providersPath  = clusterPath + "/identity_providers"
	usersPath      = providersPath + "/{provider}/htpasswd_users"
)

func (s *Service) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(method, path string, serve func(*call) reply) {
		mux.Handle(method+" "+path, s.handler(serve))
	}

	handle(http.MethodGet, accountsPath+"/current_account", getAccount)
	handle(http.MethodGet, labelsPath+"/"+ocmRoleLabel, getOCMRoleLabel)
	handle(http.MethodPost, labelsPath, setOCMRoleLabel)
	handle(http.MethodPatch, labelsPath+"/"+ocmRoleLabel, setOCMRoleLabel)
	handle(http.MethodDelete, labelsPath+"/"+ocmRoleLabel, setOCMRoleLabel)
	handle(http.MethodGet, accountsPath+"/subscriptions", listSubscriptions)
	handle(http.MethodGet, accountsPath+"/organizations/{organization}/quota_cost", listQuotaCosts)
	handle(http.MethodGet, apiPath+"/versions", listVersions)

	handle(http.MethodGet, apiPath+"/oidc_configs", listOIDCConfigs)
	handle(http.MethodPost, apiPath+"/oidc_configs", createOIDCConfig)
	handle(http.MethodGet, apiPath+"/oidc_configs/{id}", getOIDCConfig)
	handle(http.MethodDelete, apiPath+"/oidc_configs/{id}", deleteOIDCConfig)
	handle(http.MethodGet, apiPath+"/aws_inquiries/sts_policies", listSTSPolicies)
	handle(http.MethodGet, apiPath+"/aws_inquiries/sts_credential_requests", listCredentialRequests)
	handle(http.MethodPost, apiPath+"/aws_inquiries/oidc_thumbprint", getThumbprint)
	handle(http.MethodPost, apiPath+"/aws_inquiries/vpcs", searchVPCs)

	handle(http.MethodGet, apiPath+"/clusters", listClusters)
	handle(http.MethodPost, apiPath+"/clusters", createCluster)
	handle(http.MethodGet, clusterPath, getCluster)
	handle(http.MethodPatch, clusterPath, updateCluster)
	handle(http.MethodDelete, clusterPath, deleteCluster)
	handle(http.MethodPatch, clusterPath+"/delete_protection", setDeleteProtection)

	handle(http.MethodGet, poolsPath, listPools)
	handle(http.MethodPost, poolsPath, createPool)
	handle(http.MethodPatch, poolsPath+"/{pool}", updatePool)
	handle(http.MethodDelete, poolsPath+"/{pool}", deletePool)

	for _, parent := range []string{clusterPath + "/control_plane", poolsPath + "/{pool}"} {
		handle(http.MethodGet, parent+"/upgrade_policies", listPolicies)
		handle(http.MethodPost, parent+"/upgrade_policies", createPolicy)
		handle(http.MethodDelete, parent+"/upgrade_policies/{id}", cancelPolicy)
	}
	handle(http.MethodPost, clusterPath+"/gate_agreements", createGateAgreement)

	handle(http.MethodGet, forwardersPath, listForwarders)
	handle(http.MethodPost, forwardersPath, putForwarder)
	handle(http.MethodPatch, forwardersPath+"/{id}", putForwarder)
	handle(http.MethodDelete, forwardersPath+"/{id}", deleteForwarder)

	handle(http.MethodGet, authsPath, listAuths)
	handle(http.MethodPost, authsPath, createAuth)
	handle(http.MethodPatch, authsPath+"/{id}", updateAuth)
	handle(http.MethodDelete, authsPath+"/{id}", deleteAuth)

	handle(http.MethodGet, breakGlassPath, listBreakGlass)
	handle(http.MethodPost, breakGlassPath, createBreakGlass)
	handle(http.MethodGet, breakGlassPath+"/{id}", getBreakGlass)

	handle(http.MethodGet, adminsPath+"/{id}", getAdmin)
	handle(http.MethodPost, adminsPath, addAdmin)
	handle(http.MethodGet, providersPath, listProviders)
	handle(http.MethodPost, providersPath, createProvider)
	handle(http.MethodGet, usersPath, listUsers)
	handle(http.MethodPost, usersPath, putUser)
	handle(http.MethodPatch, usersPath+"/{id}", putUser)
	return mux
}

func (s *Service) handler(serve func(*call) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result := s.serveCall(r, serve)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(result.status)
		_, _ = w.Write(result.document)
	}
}

// serveCall authenticates a request, serves it with the state locked, and stores the state.
func (s *Service) serveCall(r *http.Request, serve func(*call) reply) reply {
	body, _ := io.ReadAll(r.Body)
	from, authenticated := s.authenticate(r)
	if !authenticated {
		return errorReply(http.StatusUnauthorized, "Bearer token is not valid")
	}

	c := &call{Service: s, request: r, body: body, caller: from}
	var result reply
	dispatch := func() { result = c.dispatch(serve) }

	var err error
	if r.Method == http.MethodGet {
		err = s.updateCluster(r.PathValue("cluster"), dispatch)
	} else {
		err = s.update(dispatch)
	}
	if err != nil {
		return errorReply(http.StatusInternalServerError, err.Error())
	}
	return result
}

// dispatch checks the cluster and the pool that the path names, and then serves the call.
func (c *call) dispatch(serve func(*call) reply) reply {
	id := c.request.PathValue("cluster")
	if id == "" {
		return serve(c)
	}
	c.cluster = c.state.Clusters[id]
	if c.cluster == nil || !c.canSee(c.cluster.caller) {
		return notFound("Cluster", id)
	}

	// Reads, and requests for the cluster itself or its delete protection, are allowed in any state.
	// updateCluster has a check of its own.
	path := c.request.URL.Path
	allowedInAnyState := c.request.Method == http.MethodGet ||
		strings.HasSuffix(path, id) ||
		strings.HasSuffix(path, "/delete_protection")
	if !allowedInAnyState && !c.cluster.isServing() {
		return badRequest("Cluster '%s' is in '%s' state, and has to be ready", id, c.cluster.Document.State)
	}

	if name := c.request.PathValue("pool"); name != "" && c.cluster.Pools[name] == nil {
		return notFound("Node pool", name)
	}
	return serve(c)
}
