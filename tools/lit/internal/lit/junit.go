package lit

import (
	"encoding/xml"
	"io"
	"path/filepath"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Folder  string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Seconds float64      `xml:"time,attr"`
	Failure *junitDetail `xml:"failure"`
	Skipped *junitDetail `xml:"skipped"`
}

type junitDetail struct {
	Message string `xml:"message,attr"`
	Log     string `xml:",chardata"`
}

// WriteJUnit writes results as JUnit XML.
func WriteJUnit(w io.Writer, results []Result) error {
	suite := junitSuite{Name: "lit", Tests: len(results)}
	for _, r := range results {
		c := junitCase{Folder: filepath.Dir(r.Path), Name: filepath.Base(r.Path), Seconds: float64(r.Elapsed.Milliseconds()) / 1000}
		if detail := (&junitDetail{r.Status.String(), r.Log}); r.Status.Failed() {
			c.Failure = detail
			suite.Failures++
		} else if r.Status == Unsupported {
			c.Skipped = detail
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "  ", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+"<testsuites>\n"+string(text)+"\n</testsuites>\n")
	}
	return err
}
