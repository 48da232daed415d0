package plan

// Action is what happens to an object.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
	// HandOver leaves an object to another add-on.
	HandOver Action = "handOver"
	// Adopt updates an existing object that Slipway did not create.
	Adopt Action = "adopt"
	// TakeOver updates such an object, and makes it the add-on's own.
	TakeOver Action = "takeOver"
	// Release removes Slipway's owner labels from an adopted object.
	Release Action = "release"
	// Keep leaves an object on the cluster although its add-on no longer wants it.
	Keep Action = "keep"
	// Run runs a hook.
	Run Action = "run"
	// None is for an object that is already deleted, is terminating, or does not belong to Slipway.
	None Action = ""
)
