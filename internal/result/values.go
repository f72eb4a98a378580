package result

// Values passes to each the per-request metrics that a successful record has,
// by key and in their units. This is the one place that defines them.
func (r *Record) Values(each func(key string, value float64)) {
	if r.Status != OK || len(r.Events) == 0 {
		return
	}
	ms := func(key string, ns *int64) {
		if ns != nil {
			each(key, float64(*ns)/1e6)
		}
	}
	count := func(key string, n *int) {
		if n != nil {
			each(key, float64(*n))
		}
	}
	ms(RequestLatency, new(r.Last()))
	if r.Streamed {
		ms(TimeToFirstToken, &r.Events[0])
		ms(TimeToFirstOutputToken, r.FirstOutput)
		ms(FirstTokenDoubt, &r.FirstTokenDoubt)
		ms(StreamCloseTime, new(r.End-r.Last()))
	}
	if len(r.Events) > 1 {
		ms(TimeToSecondToken, new(r.Events[1]-r.Events[0]))
	}
	if perToken, ok := r.timePerToken(); ok {
		each(InterTokenLatency, perToken)
		if perToken > 0 {
			each(TokensPerUser, 1000/perToken)
		}
	}
	if r.Due != nil {
		ms(ScheduleLag, new(r.T0-*r.Due))
		ms(LatencyFromSchedule, new(r.T0+r.Last()-*r.Due))
	}
	r.values(each)
	ms(ConnectTime, r.Connect)
	ms(HandshakeTime, r.Handshake)
	count(InputLength, r.Input)
	count(ServerInputLength, r.ServerInput)
	count(OutputLength, r.Output)
	count(ReasoningTokens, r.Reasoning)
}

// timePerToken is in milliseconds. The first event's tokens were made before
// it came, so they are left out; without a running count, it is taken to hold one.
func (r *Record) timePerToken() (float64, bool) {
	first := 1
	if len(r.EventTokens) > 0 {
		first = r.EventTokens[0]
	}
	if len(r.Events) < 2 || r.Output == nil || *r.Output <= first {
		return 0, false
	}
	return float64(r.Last()-r.Events[0]) / 1e6 / float64(*r.Output-first), true
}

// TokensAt returns the output tokens of event i. Without a running count they
// are spread evenly.
func (r *Record) TokensAt(i int) float64 {
	switch {
	case len(r.EventTokens) == len(r.Events):
		return float64(r.EventTokens[i])
	case r.Output == nil:
		return 0
	}
	return float64(*r.Output) / float64(len(r.Events))
}
