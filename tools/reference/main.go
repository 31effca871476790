// Reference prints the rule reference, in Markdown, from the files that starlark_doc_extract writes.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers of Bazel's stardoc_output.proto. Rules, extensions, tag classes and attributes all start with a name and a doc string.
const (
	moduleRules      = 1
	moduleFile       = 6
	moduleExtensions = 7

	nameField   = 1
	docField    = 2
	memberField = 3 // the attributes of a rule or tag class; the tag classes of an extension

	attributeType      = 3
	attributeMandatory = 4
	attributeDefault   = 6
)

// typeNames is indexed by AttributeType.
var typeNames = []string{
	2: "integer", 3: "label", 4: "string", 5: "list of strings", 6: "list of integers", 7: "list of labels",
	8: "boolean", 9: "dict from label to string", 10: "dict from string to string",
}

// A message holds the encoded values of each of its fields.
type message map[protowire.Number][][]byte

func decode(data []byte) message {
	m := message{}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			log.Fatal(protowire.ParseError(size))
		}
		value := data[protowire.SizeTag(number):size]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m[number] = append(m[number], value)
		data = data[size:]
	}
	return m
}

func (m message) text(field protowire.Number) string {
	if len(m[field]) == 0 {
		return ""
	}
	return strings.TrimSpace(string(m[field][0]))
}

func (m message) messages(field protowire.Number) []message {
	var all []message
	for _, value := range m[field] {
		all = append(all, decode(value))
	}
	return all
}

func printCallable(heading string, m message) {
	fmt.Printf("\n%s\n\n%s\n\n| Attribute | Type | Default | Meaning |\n|---|---|---|---|\n", heading, m.text(docField))
	for _, attribute := range m.messages(memberField) {
		if attribute.text(nameField) == "name" {
			continue
		}
		kind, _ := protowire.ConsumeVarint(attribute[attributeType][0])
		byDefault := "`" + attribute.text(attributeDefault) + "`"
		if attribute[attributeMandatory] != nil {
			byDefault = "required"
		}
		meaning := strings.Join(strings.Fields(attribute.text(docField)), " ")
		fmt.Printf("| `%s` | %s | %s | %s |\n", attribute.text(nameField), typeNames[kind], byDefault, meaning)
	}
}

func main() {
	fmt.Print("# Rule reference\n\nGenerated from the doc strings; [development.md](development.md) says how. [rules.md](rules.md) is the guide.\n")
	for _, path := range os.Args[1:] {
		data, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		module := decode(data)
		_, file, _ := strings.Cut(module.text(moduleFile), "//")
		fmt.Printf("\n## `@rules_rocm//%s`\n", file)
		for _, rule := range module.messages(moduleRules) {
			printCallable("### "+rule.text(nameField), rule)
		}
		for _, extension := range module.messages(moduleExtensions) {
			fmt.Printf("\n%s\n", extension.text(docField))
			for _, tag := range extension.messages(memberField) {
				printCallable("### "+extension.text(nameField)+"."+tag.text(nameField), tag)
			}
		}
	}
}
