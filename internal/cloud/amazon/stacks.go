package amazon

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
)

// StackPhase sums up the states of a CloudFormation stack.
type StackPhase int

// The phases.
const (
	// StackChanging is any state that ends by itself.
	StackChanging StackPhase = iota
	StackComplete
	// StackNotCreated is a stack whose create has failed. It can only be deleted.
	StackNotCreated
	// StackNotUpdated is a stack that works, and whose last update has been undone.
	StackNotUpdated
	// StackNotDeleted is a stack of which a deletion has left something.
	StackNotDeleted
	// StackBroken needs a person.
	StackBroken
)

// Stack is a CloudFormation stack.
type Stack struct {
	ID, Name string
	// State is in CloudFormation's words.
	State         string
	Phase         StackPhase
	Tags, Outputs map[string]string
	Resources     []infrav1.StackResource
	// Failure is the first cause of the last failure.
	Failure string
}

func phaseOf(state types.StackStatus) StackPhase {
	switch state {
	case types.StackStatusCreateComplete, types.StackStatusUpdateComplete:
		return StackComplete
	case types.StackStatusRollbackComplete, types.StackStatusRollbackFailed, types.StackStatusCreateFailed:
		return StackNotCreated
	case types.StackStatusUpdateRollbackComplete:
		return StackNotUpdated
	case types.StackStatusDeleteFailed:
		return StackNotDeleted
	}
	if strings.HasSuffix(string(state), "_IN_PROGRESS") {
		return StackChanging
	}
	return StackBroken
}

// Stack returns the stack with a name, or nil if there is none or it has been deleted.
func (v *View) Stack(ctx context.Context, name string) (*Stack, error) {
	return observe(ctx, v, "stack:"+name+"/", func(ctx context.Context) (*Stack, error) {
		stack, err := v.readStack(ctx, name)
		return stack, cloud.IgnoreNotFound(err)
	})
}

func (v *View) readStack(ctx context.Context, name string) (*Stack, error) {
	found, err := v.stacks.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	if err != nil {
		return nil, err
	}
	if len(found.Stacks) != 1 {
		return nil, &cloud.Error{Reason: "CloudFormation does not say whether the stack " + name + " exists"}
	}
	from := found.Stacks[0]
	stack := &Stack{
		ID:      aws.ToString(from.StackId),
		Name:    name,
		State:   string(from.StackStatus),
		Phase:   phaseOf(from.StackStatus),
		Failure: aws.ToString(from.StackStatusReason),
		Tags:    map[string]string{},
		Outputs: map[string]string{},
	}
	for _, tag := range from.Tags {
		stack.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	for _, output := range from.Outputs {
		stack.Outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
	}
	if stack.Phase == StackChanging {
		return stack, nil
	}
	if err := v.readResources(ctx, stack); err != nil || stack.Phase == StackComplete {
		return stack, err
	}
	return stack, v.readFailure(ctx, stack)
}

func (v *View) readResources(ctx context.Context, stack *Stack) error {
	input := &cloudformation.DescribeStackResourcesInput{StackName: &stack.ID}
	found, err := v.stacks.DescribeStackResources(ctx, input)
	if err != nil {
		return err
	}
	for _, from := range found.StackResources {
		stack.Resources = append(stack.Resources, infrav1.StackResource{
			Resource:   aws.ToString(from.ResourceType),
			LogicalID:  aws.ToString(from.LogicalResourceId),
			PhysicalID: aws.ToString(from.PhysicalResourceId),
			Status:     string(from.ResourceStatus),
			Reason:     aws.ToString(from.ResourceStatusReason),
		})
	}
	slices.SortFunc(stack.Resources, func(a, b infrav1.StackResource) int {
		return strings.Compare(a.LogicalID, b.LogicalID)
	})
	return nil
}

// readFailure looks for the earliest failure of the last operation. The later ones only say that they were cancelled.
func (v *View) readFailure(ctx context.Context, stack *Stack) error {
	input := &cloudformation.DescribeStackEventsInput{StackName: &stack.ID}
	pages := cloudformation.NewDescribeStackEventsPaginator(v.stacks, input)
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, event := range page.StackEvents { // The newest comes first.
			isOfStack := aws.ToString(event.PhysicalResourceId) == stack.ID
			state := string(event.ResourceStatus)
			switch {
			case isOfStack && strings.HasSuffix(state, "_IN_PROGRESS") && !strings.Contains(state, "ROLLBACK"):
				return nil
			case !isOfStack && strings.HasSuffix(state, "_FAILED"):
				stack.Failure = aws.ToString(event.LogicalResourceId) + ": " + aws.ToString(event.ResourceStatusReason)
			}
		}
	}
	return nil
}

func stackTags(plain map[string]string) []types.Tag {
	var tags []types.Tag
	for _, key := range slices.Sorted(maps.Keys(plain)) {
		tags = append(tags, types.Tag{Key: &key, Value: new(plain[key])})
	}
	return tags
}

// CreateStack creates a stack. A repeated request finds the name taken.
func (v *View) CreateStack(ctx context.Context, name, template string, tags map[string]string) error {
	return write(ctx, v, "stack:"+name, v.stacks.CreateStack,
		&cloudformation.CreateStackInput{StackName: &name, TemplateBody: &template, Tags: stackTags(tags)})
}

// SetStackTags replaces the tags of a stack and of its resources.
func (v *View) SetStackTags(ctx context.Context, stack *Stack, tags map[string]string) error {
	return write(ctx, v, "stack:"+stack.Name, v.stacks.UpdateStack,
		&cloudformation.UpdateStackInput{StackName: &stack.ID, UsePreviousTemplate: new(true), Tags: stackTags(tags)})
}

// DeleteStack starts to delete exactly this stack, and no later one with its name.
func (v *View) DeleteStack(ctx context.Context, stack *Stack) error {
	return write(ctx, v, "stack:"+stack.Name, v.stacks.DeleteStack,
		&cloudformation.DeleteStackInput{StackName: &stack.ID})
}
