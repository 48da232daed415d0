package amazon

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type stack struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Region string `json:"region"`
	Status string `json:"status"`
	// Since is when it got that status.
	Since     time.Time         `json:"since"`
	Template  string            `json:"template,omitempty"`
	Tags      map[string]string `json:"tags,omitempty"`
	Outputs   map[string]string `json:"outputs,omitempty"`
	Resources []*resource       `json:"resources,omitempty"`
	// Events has the oldest first.
	Events []resource `json:"events,omitempty"`
}

type resource struct {
	Name       string            `json:"name"`
	Type       string            `json:"type"`
	ID         string            `json:"id,omitempty"`
	Status     string            `json:"status"`
	Reason     string            `json:"reason,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
}

const deleteComplete = "DELETE_COMPLETE"

func (r *resource) exists() bool { return r.ID != "" && r.Status != deleteComplete }

func (s *stack) resource(name string) *resource {
	for _, each := range s.Resources {
		if each.Name == name {
			return each
		}
	}
	return nil
}

func (s *stack) setStatus(status string) {
	s.Status = status
	s.Since = time.Now()
	s.Events = append(s.Events, resource{Name: s.Name, Type: "AWS::CloudFormation::Stack", ID: s.ID, Status: status})
}

func (s *stack) report(r *resource, status, reason string) {
	r.Status = status
	r.Reason = reason
	s.Events = append(s.Events, resource{Name: r.Name, Type: r.Type, ID: r.ID, Status: status, Reason: reason})
}

var stackName = regexp.MustCompile(`^[a-zA-Z][-a-zA-Z0-9]{0,127}$`)

var stackActions = map[string]action{
	"CreateStack":            createStack,
	"UpdateStack":            onStack(updateStack),
	"DeleteStack":            deleteStack,
	"DescribeStacks":         onStack(describeStack),
	"DescribeStackResources": onStack(describeResources),
	"DescribeStackEvents":    onStack(describeEvents),
}

// findStack finds a deleted stack only by its id.
func (c *call) findStack() *stack {
	wanted := c.get("StackName")
	for _, each := range c.Stacks {
		if each.Region == c.Region && (each.ID == wanted || each.Name == wanted && each.Status != deleteComplete) {
			return each
		}
	}
	return nil
}

func onStack(serve func(*call, *stack) (node, *failure)) action {
	return func(c *call) (node, *failure) {
		found := c.findStack()
		if found == nil {
			return "", invalid("Stack with id %s does not exist", c.get("StackName"))
		}
		return serve(c, found)
	}
}

func createStack(c *call) (node, *failure) {
	const maxTemplate = 51200
	name := c.get("StackName")
	body := c.get("TemplateBody")
	tags, badTags := c.tags()
	_, _, badTemplate := parseTemplate(body)
	switch {
	case !stackName.MatchString(name) || len(body) > maxTemplate:
		return "", invalid("The stack's name or the template's size is not valid")
	case badTags != nil || badTemplate != nil:
		return "", cmp.Or(badTags, badTemplate)
	case c.findStack() != nil:
		return "", refuse(http.StatusBadRequest, "AlreadyExistsException", "Stack [%s] already exists", name)
	}
	id := fmt.Sprintf("arn:aws:cloudformation:%s:%s:stack/%s/%s", c.Region, c.ID, name, newID("id"))
	created := &stack{ID: id, Name: name, Region: c.Region, Template: body, Tags: tags}
	created.setStatus("CREATE_IN_PROGRESS")
	c.Stacks = append(c.Stacks, created)
	return text("StackId", id), nil
}

func updateStack(c *call, s *stack) (node, *failure) {
	tags, failed := c.tags()
	switch {
	case failed != nil:
		return "", failed
	case c.get("UsePreviousTemplate") != "true":
		return "", invalid("A change of the template is not simulated")
	case !slices.Contains([]string{"CREATE_COMPLETE", "UPDATE_COMPLETE", "UPDATE_ROLLBACK_COMPLETE"}, s.Status):
		return "", invalid("Stack:%s is in %s state and can not be updated.", s.ID, s.Status)
	case maps.Equal(tags, s.Tags):
		return "", invalid("No updates are to be performed.")
	}
	s.setStatus("UPDATE_IN_PROGRESS")
	if slices.Contains(c.behavior.Denied, "ec2:CreateTags") {
		s.report(s.Resources[0], "UPDATE_FAILED", c.denied("ec2:CreateTags").message)
		s.setStatus("UPDATE_ROLLBACK_IN_PROGRESS")
	} else {
		s.Tags = tags
	}
	return text("StackId", s.ID), nil
}

// deleteStack succeeds for a stack that does not exist.
func deleteStack(c *call) (node, *failure) {
	found := c.findStack()
	if found != nil && found.Status != deleteComplete && found.Status != "DELETE_IN_PROGRESS" {
		found.setStatus("DELETE_IN_PROGRESS")
	}
	return "", nil
}

func describeStack(_ *call, s *stack) (node, *failure) {
	member := element("member", text("StackId", s.ID), text("StackName", s.Name), text("StackStatus", s.Status),
		tagList(s.Tags), pairs("Outputs", "OutputKey", "OutputValue", s.Outputs))
	return element("Stacks", member), nil
}

func (r *resource) describe() node {
	return element("member", text("LogicalResourceId", r.Name), text("PhysicalResourceId", r.ID),
		text("ResourceType", r.Type), text("ResourceStatus", r.Status), text("ResourceStatusReason", r.Reason))
}

func describeResources(_ *call, s *stack) (node, *failure) {
	var members []node
	for _, each := range s.Resources {
		members = append(members, each.describe())
	}
	return element("StackResources", members...), nil
}

// describeEvents has small pages, so that a client has to turn them.
func describeEvents(c *call, s *stack) (node, *failure) {
	const pageSize = 10
	skipped, _ := strconv.Atoi(c.get("NextToken"))
	var members []node
	for i := len(s.Events) - 1 - skipped; i >= 0; i-- {
		if len(members) == pageSize {
			return element("StackEvents", members...) + text("NextToken", strconv.Itoa(skipped+pageSize)), nil
		}
		members = append(members, s.Events[i].describe())
	}
	return element("StackEvents", members...), nil
}

// advanceStacks ends the operations whose time is up.
func (c *call) advanceStacks() {
	const deletedStacksKept = time.Hour
	c.Stacks = slices.DeleteFunc(c.Stacks, func(s *stack) bool {
		return s.Status == deleteComplete && time.Since(s.Since) > deletedStacksKept
	})
	for _, s := range c.Stacks {
		operation, isRunning := strings.CutSuffix(s.Status, "_IN_PROGRESS")
		if !isRunning || c.behavior.Frozen || time.Since(s.Since) < c.behavior.Lag {
			continue
		}
		switch {
		case operation == "CREATE" && !c.createResources(s):
			s.setStatus("ROLLBACK_IN_PROGRESS")
		case (operation == "DELETE" || operation == "ROLLBACK") && !c.deleteResources(s):
			s.setStatus(operation + "_FAILED")
		default:
			s.setStatus(operation + "_COMPLETE")
		}
	}
}
