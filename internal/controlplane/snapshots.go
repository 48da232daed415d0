package controlplane

import (
	"regexp"
	"time"
)

// SnapshotCommand is the first argument with which slipway-manager saves, verifies or restores a snapshot.
const SnapshotCommand = "snapshot"

// ExitRefused is the exit status of that command for a failure that a retry cannot cure.
const ExitRefused = 2

// SnapshotBucket says where a control plane's snapshots are, and how to open them. Pods read it as a JSON file.
type SnapshotBucket struct {
	Endpoint   string `json:"endpoint"`
	Region     string `json:"region"`
	Name       string `json:"name"`
	Prefix     string `json:"prefix"`
	CA         string `json:"ca,omitempty"`
	AccessKey  string `json:"accessKey"`
	SecretKey  string `json:"secretKey"`
	Passphrase string `json:"passphrase"`
}

// SnapshotName is the name of a snapshot. As text, names sort by time.
type SnapshotName struct {
	Time time.Time
	// Version is the Kubernetes version that wrote the data.
	Version string
	// Series is the same for the snapshots of one control plane until its data is lost or restored. A snapshot expires
	// only within its series, so that an empty cluster never displaces the snapshots of the one before.
	Series string
}

const snapshotTimeLayout = "20060102T150405Z"

var snapshotNamePattern = regexp.MustCompile(`^(\d{8}T\d{6}Z)-(v\d+\.\d+\.\d+)-([0-9a-f]+)$`)

func (n SnapshotName) String() string {
	return n.Time.UTC().Format(snapshotTimeLayout) + "-" + n.Version + "-" + n.Series
}

// ParseSnapshotName reports false for a text that is not the name of a snapshot.
func ParseSnapshotName(text string) (SnapshotName, bool) {
	parts := snapshotNamePattern.FindStringSubmatch(text)
	if parts == nil {
		return SnapshotName{}, false
	}
	at, err := time.Parse(snapshotTimeLayout, parts[1])
	return SnapshotName{Time: at, Version: parts[2], Series: parts[3]}, err == nil
}
