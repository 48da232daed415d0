package rosa

import "time"

// These are the service's JSON documents. A request with an attribute that its type lacks is rejected.

type link struct {
	Kind string `json:"kind,omitempty"`
	ID   string `json:"id"`
}

type toggle struct {
	Kind    string `json:"kind,omitempty"`
	Enabled bool   `json:"enabled"`
}

type roleARN struct {
	RoleARN string `json:"role_arn"`
}

type list[T any] struct {
	Kind  string `json:"kind,omitempty"`
	Page  int    `json:"page,omitempty"`
	Size  int    `json:"size"`
	Total int    `json:"total"`
	Items []T    `json:"items"`
}

type versionDocument struct {
	link
	RawID             string   `json:"raw_id,omitempty"`
	ChannelGroup      string   `json:"channel_group,omitempty"`
	Enabled           *bool    `json:"enabled,omitempty"`
	HostedEnabled     bool     `json:"hosted_control_plane_enabled,omitempty"`
	AvailableUpgrades []string `json:"available_upgrades,omitempty"`
	AvailableChannels []string `json:"available_channels,omitempty"`
}

type volume struct {
	Size int `json:"size"`
}

type clusterDocument struct {
	link
	Name         string            `json:"name"`
	DomainPrefix string            `json:"domain_prefix"`
	Properties   map[string]string `json:"properties"`
	Product      link              `json:"product"`
	Region       link              `json:"region"`
	Hypershift   toggle            `json:"hypershift"`
	MultiAZ      bool              `json:"multi_az"`
	FIPS         bool              `json:"fips"`
	Encrypted    bool              `json:"etcd_encryption"`
	Version      versionDocument   `json:"version"`
	Channel      string            `json:"channel,omitempty"`
	AWS          awsDocument       `json:"aws"`
	Nodes        nodesDocument     `json:"nodes"`
	API          struct {
		URL       string `json:"url,omitempty"`
		Listening string `json:"listening"`
	} `json:"api"`
	Console struct {
		URL string `json:"url,omitempty"`
	} `json:"console"`
	Ingresses list[struct {
		Kind      string `json:"kind,omitempty"`
		Default   bool   `json:"default"`
		Listening string `json:"listening"`
	}] `json:"ingresses"`
	Network struct {
		Machines   string `json:"machine_cidr"`
		Pods       string `json:"pod_cidr"`
		Services   string `json:"service_cidr"`
		HostPrefix int    `json:"host_prefix"`
		Type       string `json:"type"`
	} `json:"network"`
	ExternalAuth toggle     `json:"external_auth_config"`
	Registries   registries `json:"registry_config"`
	Protection   toggle     `json:"delete_protection"`
	AutoNode     *autoNode  `json:"auto_node,omitempty"`
	State        string     `json:"state"`
	Status       struct {
		State        string `json:"state"`
		Description  string `json:"description,omitempty"`
		ErrorCode    string `json:"provision_error_code,omitempty"`
		ErrorMessage string `json:"provision_error_message,omitempty"`
	} `json:"status"`
}

type autoNode struct {
	Mode string `json:"mode"`
}

type awsDocument struct {
	Account     string            `json:"account_id"`
	Billing     string            `json:"billing_account_id"`
	Subnets     []string          `json:"subnet_ids"`
	PrivateLink bool              `json:"private_link"`
	Tags        map[string]string `json:"tags,omitempty"`
	AuditLog    *roleARN          `json:"audit_log,omitempty"`
	AutoNode    *roleARN          `json:"auto_node,omitempty"`
	Encryption  *struct {
		Key string `json:"kms_key_arn"`
	} `json:"etcd_encryption,omitempty"`
	STS struct {
		AutoMode   bool   `json:"auto_mode"`
		Installer  string `json:"role_arn"`
		Support    string `json:"support_role_arn"`
		ExternalID string `json:"external_id,omitempty"`
		Issuer     string `json:"oidc_endpoint_url,omitempty"`
		OIDC       struct {
			ID string `json:"id"`
		} `json:"oidc_config"`
		Instances struct {
			Worker string `json:"worker_role_arn"`
		} `json:"instance_iam_roles"`
		Operators []struct {
			roleARN
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"operator_iam_roles"`
	} `json:"sts"`
}

type nodesDocument struct {
	Zones       []string `json:"availability_zones"`
	Compute     int      `json:"compute,omitempty"`
	MachineType *link    `json:"compute_machine_type,omitempty"`
	RootVolume  *struct {
		AWS volume `json:"aws"`
	} `json:"compute_root_volume,omitempty"`
	Autoscale *struct {
		Kind string `json:"kind,omitempty"`
		Min  int    `json:"min_replicas"`
		Max  int    `json:"max_replicas"`
	} `json:"autoscale_compute,omitempty"`
}

type registries struct {
	TrustedCAs map[string]string `json:"additional_trusted_ca,omitempty"`
	ForImport  []struct {
		Domain   string `json:"domain_name"`
		Insecure bool   `json:"insecure"`
	} `json:"allowed_registries_for_import,omitempty"`
	Sources struct {
		Allowed  []string `json:"allowed_registries,omitempty"`
		Blocked  []string `json:"blocked_registries,omitempty"`
		Insecure []string `json:"insecure_registries,omitempty"`
	} `json:"registry_sources"`
}

type poolAutoscaling struct {
	Kind string `json:"kind,omitempty"`
	Min  int    `json:"min_replica"`
	Max  int    `json:"max_replica"`
}

// poolSettings are the fields of a node pool that can be changed.
type poolSettings struct {
	Replicas    *int              `json:"replicas,omitempty"`
	Autoscaling *poolAutoscaling  `json:"autoscaling,omitempty"`
	AutoRepair  *bool             `json:"auto_repair,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Tuning      []string          `json:"tuning_configs,omitempty"`
	Taints      []struct {
		Key    string `json:"key"`
		Value  string `json:"value"`
		Effect string `json:"effect"`
	} `json:"taints,omitempty"`
	DrainGrace *struct {
		Value float64 `json:"value"`
		Unit  string  `json:"unit"`
	} `json:"node_drain_grace_period,omitempty"`
	Upgrade struct {
		Kind           string `json:"kind,omitempty"`
		MaxSurge       string `json:"max_surge"`
		MaxUnavailable string `json:"max_unavailable"`
	} `json:"management_upgrade"`
}

type poolDocument struct {
	link
	poolSettings
	Version   versionDocument `json:"version"`
	Subnet    string          `json:"subnet"`
	Zone      string          `json:"availability_zone"`
	ImageType string          `json:"image_type,omitempty"`
	AWS       struct {
		Kind           string            `json:"kind,omitempty"`
		InstanceType   string            `json:"instance_type"`
		Tags           map[string]string `json:"tags"`
		SecurityGroups []string          `json:"additional_security_group_ids,omitempty"`
		RootVolume     volume            `json:"root_volume"`
		Reservation    *struct {
			ID string `json:"id"`
		} `json:"capacity_reservation,omitempty"`
	} `json:"aws_node_pool"`
	Status struct {
		Current int    `json:"current_replicas"`
		Message string `json:"message,omitempty"`
	} `json:"status"`
}

type policyDocument struct {
	link
	Type         string    `json:"upgrade_type"`
	ScheduleType string    `json:"schedule_type"`
	Version      string    `json:"version"`
	NextRun      time.Time `json:"next_run"`
	Minor        bool      `json:"enable_minor_version_upgrades"`
	Pool         string    `json:"node_pool_id,omitempty"`
	State        struct {
		Value       string `json:"value"`
		Description string `json:"description,omitempty"`
	} `json:"state"`
}

type gateDocument struct {
	link
	Description   string `json:"description"`
	Warning       string `json:"warning_message"`
	Documentation string `json:"documentation_url"`
	STSOnly       bool   `json:"sts_only"`
}

type forwarderDocument struct {
	link
	Applications []string `json:"applications"`
	Groups       []link   `json:"groups"`
	CloudWatch   *struct {
		Role  string `json:"log_distribution_role_arn"`
		Group string `json:"log_group_name"`
	} `json:"cloudwatch,omitempty"`
	S3 *struct {
		Bucket string `json:"bucket_name"`
		Prefix string `json:"bucket_prefix"`
	} `json:"s3,omitempty"`
}

type claim struct {
	Claim         string  `json:"claim"`
	Prefix        *string `json:"prefix,omitempty"`
	PrefixPolicy  string  `json:"prefix_policy,omitempty"`
	RequiredValue string  `json:"required_value,omitempty"`
}

type externalAuthDocument struct {
	link
	Issuer struct {
		URL       string   `json:"url"`
		Audiences []string `json:"audiences"`
		CA        *string  `json:"ca,omitempty"`
	} `json:"issuer"`
	Clients []authClient `json:"clients"`
	Claim   struct {
		Mappings *claimMappings `json:"mappings,omitempty"`
		Rules    []claim        `json:"validation_rules,omitempty"`
	} `json:"claim"`
}

type authClient struct {
	ID        string   `json:"id"`
	Secret    string   `json:"secret,omitempty"`
	Scopes    []string `json:"extra_scopes,omitempty"`
	Component struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"component"`
}

type claimMappings struct {
	Username *claim `json:"username,omitempty"`
	Groups   *claim `json:"groups,omitempty"`
}

type userDocument struct {
	ID       string `json:"id,omitempty"`
	Username string `json:"username"`
	Password string `json:"password,omitempty"`
	Hashed   string `json:"hashed_password,omitempty"`
}

type providerDocument struct {
	link
	Name     string `json:"name"`
	Type     string `json:"type"`
	Htpasswd *struct {
		Users list[userDocument] `json:"users"`
	} `json:"htpasswd,omitempty"`
}

type breakGlassDocument struct {
	link
	Username   string    `json:"username"`
	Expires    time.Time `json:"expiration_timestamp"`
	Status     string    `json:"status"`
	Kubeconfig string    `json:"kubeconfig,omitempty"`
}
