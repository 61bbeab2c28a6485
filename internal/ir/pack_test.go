package ir_test

import (
	"reflect"
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

// fill gives every field of a struct a value other than zero, so that a field which is added later is tested too.
func fill(v reflect.Value) {
	switch {
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.SetUint(1)
	}
}

func TestPackingKeepsSitesAndFacts(t *testing.T) {
	f, load, _ := readBody(t, "%a = load i32, ptr %p")
	var site ir.Site
	var facts ir.Facts
	fill(reflect.ValueOf(&site).Elem())
	fill(reflect.ValueOf(&facts).Elem())
	site.InlinedAt = f.NewSite(ir.Site{Pos: 7})
	f.Node(load).Origin = f.NewSite(site)
	f.SetFacts(load, facts)

	var copied ir.Func
	new(ir.Unpacker).Unpack(new(ir.Packer).Pack(f), &copied)
	load = copied.Block(copied.Entry()).First
	got := copied.Sites[copied.Node(load).Origin]
	if call := copied.Sites[got.InlinedAt]; call != f.Sites[site.InlinedAt] {
		t.Errorf("the site of the call is %+v", call)
	}
	if got.InlinedAt = site.InlinedAt; got != site {
		t.Errorf("the site is %+v; want %+v", got, site)
	}
	if got := *copied.Facts(load); got != facts {
		t.Errorf("the facts are %+v; want %+v", got, facts)
	}
}
