package hipblaslt

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"gopkg.in/yaml.v3"
)

func (i Install) expand(document *yaml.Node) ([]byte, error) {
	source, err := yaml.Marshal(document)
	if err != nil {
		return nil, err
	}
	cmd := i.command(i.path("bin/python3"), "-B", "-s", i.testFile("hipblaslt_gentest.py"), "-o", "/dev/stdout")
	cmd.Env = append(cmd.Env, "PYTHONHOME="+i.path(""), "PYTHONPATH="+i.path("lib/python3/dist-packages"))
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(source), &complaints
	data, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("hipblaslt_gentest.py: %w\n%s", err, &complaints)
	}
	return data, nil
}

func readSuite(file string, include []string) (*yaml.Node, error) {
	source, err := readWithIncludes(file, include, 0)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(source, &document); err != nil {
		return nil, fmt.Errorf("%s, with its includes in place: %w", file, err)
	}
	if len(document.Content) == 0 {
		return nil, fmt.Errorf("%s is empty", file)
	}
	return document.Content[0], nil
}

// includeLine is AMD's extension to YAML, which pastes a file in.
var includeLine = regexp.MustCompile(`^include\s*:\s*([-.\w/]+)`)

func readWithIncludes(file string, include []string, depth int) ([]byte, error) {
	if depth > 16 {
		return nil, fmt.Errorf("%s includes itself", file)
	}
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var whole []byte
	for line := range bytes.Lines(bytes.TrimPrefix(source, []byte("\ufeff"))) {
		if match := includeLine.FindSubmatch(line); match != nil {
			path := filepath.Join(filepath.Dir(file), string(match[1]))
			for _, dir := range include {
				if _, err := os.Stat(path); err != nil {
					path = filepath.Join(dir, string(match[1]))
				}
			}
			if line, err = readWithIncludes(path, include, depth+1); err != nil {
				return nil, err
			}
		}
		whole = append(whole, line...)
	}
	return append(whole, '\n'), nil
}

// field returns the value of a key in a mapping, or an empty node.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for at := 0; at+1 < len(mapping.Content); at += 2 {
		if mapping.Content[at].Value == key {
			return mapping.Content[at+1]
		}
	}
	return &yaml.Node{}
}
