package results

// Vectors is the comparison of one pair of vector sets.
type Vectors struct {
	Name string `json:"name"`
}
