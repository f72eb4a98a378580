package report

import "airgauge/internal/result"

// Write puts every file that derives from a summary into its folder.
func Write(folder result.Folder, s *result.Summary) error {
	return folder.WriteJSON(result.SummaryFile, s)
}
