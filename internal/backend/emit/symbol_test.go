package emit

import "testing"

func TestHasControlSeesEveryByteInEveryPlace(t *testing.T) {
	for c := range 256 {
		for at := range 19 {
			name := []byte("_ZN4\xc3\xa9name9functionEv")
			name[at] = byte(c)
			if got, want := hasControl(string(name)), c < ' ' || c == 0x7f; got != want {
				t.Errorf("hasControl(%q) = %v", name, got)
			}
		}
	}
}
