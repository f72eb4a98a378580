// Command run, on an isolated host, verifies a bundle and profiles an inference
// server, reaching nothing but that server.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"airgauge/internal/command"
)

func main() {
	root := &cobra.Command{Use: "run", Short: "Profile an inference server"}
	root.AddCommand(newSimCommand(), command.Version())
	os.Exit(command.Execute(root, os.Args[1:]))
}
