package driver

import (
	"cmp"
	"fmt"

	"github.com/gollc/gollc/internal/ir/attr"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/arm64"
	"github.com/gollc/gollc/internal/backend/nvptx"
	"github.com/gollc/gollc/internal/backend/x86"
	"github.com/gollc/gollc/internal/triple"
)

// Target is a row of [Targets].
type Target struct {
	Arch        triple.Arch
	Description string
	New         func(triple.Triple, *backend.Options) (backend.Target, error)
	Catalogue   func() Catalogue
	Column      attr.Verdict // in the table of attributes
}

// Catalogue lists a target's processors and features, for -mcpu=help and -mattr=help.
type Catalogue interface {
	CPUNames() []string
	FeatureNames() []string
}

// Targets lists the back ends. It is the one place that knows them all.
var Targets = []Target{
	{triple.X86_64, "64-bit x86", x86.New, func() Catalogue { return &x86.FeatureTable }, attr.X86},
	{triple.AArch64, "64-bit Arm", arm64.New, func() Catalogue { return arm64.Features() }, attr.Arm},
	{triple.NVPTX64, "NVIDIA PTX, 64-bit", nvptx.New, func() Catalogue { return nvptx.Catalogue{} }, attr.PTX},
}

// TargetFor returns the back end for a triple.
func TargetFor(t triple.Triple) (*Target, error) {
	for i := range Targets {
		if Targets[i].Arch == t.Arch {
			return &Targets[i], nil
		}
	}
	return nil, fmt.Errorf("there is no back end for %s", t.Arch)
}

func newTarget(t triple.Triple, options *backend.Options) (backend.Target, error) {
	target, err := TargetFor(t)
	if err != nil {
		return nil, err
	}
	options.Checker = attr.NewChecker(target.Column)
	return target.New(t, options)
}

// ChooseTriple returns the target that the flags name, or else the module's, or else the host's.
func (c *Config) ChooseTriple(moduleTriple string) (t triple.Triple, err error) {
	text := cmp.Or(c.Triple, moduleTriple, triple.Host())
	if c.Arch != "" {
		if text, err = triple.WithArch(text, c.Arch); err != nil {
			return t, err
		}
	}
	return triple.Parse(text)
}
