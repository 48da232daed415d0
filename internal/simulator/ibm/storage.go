package ibm

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"
)

const (
	storageService = "dff97f5c-bc5e-4455-b470-411c3edbe49c"
	storagePlan    = "1e4e33e4-cfa6-4f12-9016-be594a6d5f87"
)

var storageKeyRoutes = []route{
	{"GET", "/v2/resource_instances/{cos_instance}/resource_keys", withResource(kindStorage, listStorageKeys)},
	{"POST", "/v2/resource_keys", createStorageKey},
	{"GET", "/v2/resource_keys/{resource_key}", withResource(kindStorageKey, show(describeStorageKey))},
	{"DELETE", "/v2/resource_keys/{resource_key}", withResource(kindStorageKey, deleteUnused(http.StatusNoContent))},
}

type storageKeyDocument struct {
	GUID        string    `json:"guid"`
	Name        string    `json:"name"`
	State       string    `json:"state"`
	Created     time.Time `json:"created_at"`
	Credentials struct {
		HMAC map[string]string `json:"cos_hmac_keys,omitempty"`
	} `json:"credentials"`
}

// accessKeyID starts with the account, which a presigned URL gives in no other way.
func (a *account) accessKeyID(key *resource) string { return a.ID + "." + key.ID }

func describeStorageKey(c *call, key *resource) storageKeyDocument {
	document := storageKeyDocument{GUID: key.ID, Name: key.Name, State: key.State, Created: key.Created}
	if key.Address != "" {
		document.Credentials.HMAC = map[string]string{
			"access_key_id": c.accessKeyID(key), "secret_access_key": key.Address,
		}
	}
	return document
}

func listStorageKeys(c *call, instance *resource) reply {
	keys := describeListed(c, c.children(kindStorageKey, instance.ID), describeStorageKey)
	return jsonReply(http.StatusOK, map[string]any{"rows_count": len(keys), "next_url": nil, "resources": keys})
}

// createStorageKey gives the key HMAC credentials only if the request asks for them.
func createStorageKey(c *call) reply {
	var body struct {
		Name, Source string
		Parameters   struct{ HMAC bool }
	}
	_ = json.Unmarshal(c.body, &body)
	instance := c.byID(kindStorage, body.Source)
	if instance == nil || !instance.isReady() || body.Name == "" {
		return c.invalid("a key needs a name, and an active instance as its source")
	}
	// An instance that has keys can be deleted only with the parameter recursive.
	key := &resource{Kind: kindStorageKey, Name: body.Name, Parent: instance.ID, Uses: []string{instance.ID}}
	if body.Parameters.HMAC {
		key.Address = rand.Text()
	}
	return create(c, http.StatusCreated, key, describeStorageKey)
}
