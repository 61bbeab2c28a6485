package suggest

import "testing"

func TestClosest(t *testing.T) {
	flags := []string{"mtriple", "march", "mattr", "mcpu", "filetype"}
	for word, want := range map[string]string{
		"mtripel": "mtriple", "triple": "mtriple", "MCPU": "mcpu", "file-type": "filetype", "banana": "", "": "",
	} {
		if got := Closest(word, flags); got != want {
			t.Errorf("Closest(%q) = %q, want %q", word, got, want)
		}
	}
}
