package inlineasm

import (
	"fmt"
	"reflect"
	"testing"
)

func TestParse(t *testing.T) {
	got, err := Parse("=&r,=*m,={@ccz},0,{AX},^Yz@3Upl,!i,~{memory},~{RCX}")
	if err != nil {
		t.Fatal(err)
	}
	want := &Constraints{
		Operands: []Operand{
			{Kind: Output, Early: true, Codes: []string{"r"}, Tie: 3, Arg: None, Result: 0, Succ: None},
			{Kind: Output, Indirect: true, Codes: []string{"m"}, Tie: None, Arg: 0, Result: None, Succ: None},
			{Kind: Output, Codes: []string{"{@ccz}"}, Tie: None, Arg: None, Result: 1, Succ: None},
			{Tie: 0, Arg: 1, Result: None, Succ: None},
			{Codes: []string{"{AX}"}, Tie: None, Arg: 2, Result: None, Succ: None},
			{Codes: []string{"Yz", "Upl"}, Tie: None, Arg: 3, Result: None, Succ: None},
			{Kind: Label, Codes: []string{"i"}, Tie: None, Arg: None, Result: None, Succ: 1},
		},
		Clobbers: []string{"memory", "rcx"}, NumArgs: 4, NumResults: 2, NumLabels: 1,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	if flag, ax := got.Operands[2], got.Operands[4]; flag.Condition() != "z" || flag.Register() != "" || ax.Register() != "ax" {
		t.Errorf("misread %+v or %+v", flag, ax)
	}
}

func TestAlternativesGoTogether(t *testing.T) {
	c, err := Parse("=*r|m,m|r")
	if err != nil || !c.Operands[0].Allows("m") || c.Operands[1].Allows("m") {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestBadConstraints(t *testing.T) {
	for _, text := range []string{"=", "r,,r", "{ax", "0", "r,0", "=r,0,0", "~memory", "^Y", "@9x"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestExpand(t *testing.T) {
	c := &Context{NumOperands: 11, Comment: "#", PrivatePrefix: ".L", UID: 7,
		Operand: func(out []byte, index int, modifier string) ([]byte, error) {
			return fmt.Appendf(out, "<%s%d>", modifier, index), nil
		}}
	got, err := Expand(nil, "mov$(l $$1,$0$| $0,1$) ${1:w} $10 {a|b} ${:private}x${:uid}: ${:comment}", c)
	if want := "movl $1,<0> <w1> <10> {a|b} .Lx7: #"; string(got) != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, template := range []string{"$", "$x", "${0", "$11", "${:what}", "$(a", "$(a$(b$)$)"} {
		if _, err := Expand(nil, template, c); err == nil {
			t.Errorf("%q was accepted", template)
		}
	}
}

func TestRepeatedTie(t *testing.T) {
	if c, err := Parse("=r,0m0m"); err != nil || c.Operands[1].Tie != 0 {
		t.Errorf("got %+v, %v", c, err)
	}
}
