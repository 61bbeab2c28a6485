package view_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/view"
)

const name = `</title><img src=x id="injected">`

func story(t *testing.T) *view.Story {
	source := `define i32 @"` + strings.ReplaceAll(name, `"`, `\22`) + `"(i32 %x, i32 %y) {
  %"<b id=injected>" = xor i32 %x, %y
  %scaled = mul i32 %"<b id=injected>", 32
  ret i32 %scaled
}`
	config := driver.Config{Options: backend.Options{OptLevel: 2}, Triple: "x86_64", Inspection: driver.Inspection{Follow: name}}
	result, err := driver.Compile(t.Context(), driver.Input{Source: driver.Source{Text: source}}, config)
	if err != nil {
		t.Fatal(err)
	}
	return result.Story
}

// probe clicks the multiplication in the first column, and adds what lit up to the page.
const probe = `<script>
[...document.querySelectorAll("div")].find((line) => line.textContent.includes("mul i32")).click();
const report = ["injected: " + (document.getElementById("injected") !== null)];
for (const element of document.querySelectorAll(".chosen")) {
  const column = element.closest("details")?.querySelector("summary").textContent ?? "rewrite";
  report.push(column + ": " + element.textContent.trim());
}
document.body.replaceChildren(report.join("\n"));
</script>`

func TestClickInBrowser(t *testing.T) {
	chromium, folder := testenv.Tool(t, "chromium"), t.TempDir()
	page := filepath.Join(folder, "page.html")
	if err := os.WriteFile(page, []byte(story(t).HTML()+probe), 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(folder, "profile"), "--dump-dom", "file://" + page}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, chromium, args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(out), "<body>")
	for _, want := range []string{
		"injected: false", `rewrite: \w`, "read: %scaled = mul", "simplify: .*shl", "legalize: .*shl", "combine: .*shl", "select: ", "regalloc: ", `print: shll\s+\$5`,
	} {
		if !regexp.MustCompile(want).MatchString(body) {
			t.Errorf("no %q in:\n%s", want, body)
		}
	}
	if strings.Contains(body, "xor") {
		t.Errorf("another instruction lit up:\n%s", body)
	}
}

func TestDot(t *testing.T) {
	dot := story(t).Dot()
	if !strings.HasPrefix(dot, `digraph "</title><img src=x id=\"injected\">" {`) || strings.Count(dot, " -> ") != 2 {
		t.Errorf("got\n%s", dot)
	}
}
