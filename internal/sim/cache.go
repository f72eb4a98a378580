package sim

import (
	"container/list"
	"hash/maphash"
	"slices"
	"sync"
)

const blockTokens = 16

// prefixCache remembers whole blocks of prompts, and forgets the least recently
// used. A block's key covers all the tokens before it too.
type prefixCache struct {
	capacity int // blocks
	seed     maphash.Seed

	mu     sync.Mutex
	blocks map[uint64]*list.Element
	recent list.List // of keys, newest first
}

func newPrefixCache(capacity int) *prefixCache {
	return &prefixCache{capacity: capacity, seed: maphash.MakeSeed(), blocks: map[uint64]*list.Element{}}
}

// visit stores a prompt and returns how many of its tokens were there already.
// As in vLLM, the block with the last token is always computed again.
func (c *prefixCache) visit(model string, tokens []uint32) int {
	type block struct {
		parent uint64
		tokens [blockTokens]uint32
	}
	keys := make([]uint64, len(tokens)/blockTokens)
	key := maphash.String(c.seed, model)
	for i := range keys {
		key = maphash.Comparable(c.seed, block{key, [blockTokens]uint32(tokens[i*blockTokens:])})
		keys[i] = key
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	hits := 0
	for hits < (len(tokens)-1)/blockTokens && c.blocks[keys[hits]] != nil {
		hits++
	}
	// Backwards, so that a prompt's tail is forgotten before its head.
	for _, key := range slices.Backward(keys) {
		if known := c.blocks[key]; known != nil {
			c.recent.MoveToFront(known)
		} else {
			c.blocks[key] = c.recent.PushFront(key)
		}
	}
	for c.recent.Len() > c.capacity {
		delete(c.blocks, c.recent.Remove(c.recent.Back()).(uint64))
	}
	return hits * blockTokens
}
