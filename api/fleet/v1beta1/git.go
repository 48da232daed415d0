package v1beta1

// GitSource is a file or a folder in a Git repository.
type GitSource struct {
	// URL is the repository's address: `https://HOST/PATH`, `ssh://USER@HOST/PATH` or `USER@HOST:PATH`.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	// +required
	URL string `json:"url"`

	// Ref is a branch, a tag or a full commit hash. Defaults to the repository's default branch.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Ref string `json:"ref,omitempty"`

	// Path is the file or the folder. Defaults to the top of the repository.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Path string `json:"path,omitempty"`
}

// Decryption gives the keys for files that are encrypted with SOPS.
type Decryption struct {
	// SecretRef names a Secret in this object's namespace. Each of its entries whose name ends in `.agekey` holds age
	// keys.
	// +required
	SecretRef LocalReference `json:"secretRef"`
}
