"""Watch the thesis's best pack hunt its best prey. Give a file name, such as match.gif, to save a match."""

import sys

import pursuit_env
from coevolution.games import pursuit
from pursuit_env import recording, traces, viewer

env = pursuit_env.parallel_env()
policies = pursuit.load_policies(env, predator="thesis/conr-predator", prey="thesis/conr-prey")
title = "The thesis's champions"

if len(sys.argv) > 1:
    trace = traces.record(env, policies, seed=0, title=title)
    recording.save(trace, sys.argv[1])
    print(f"{trace.outcome.name.title()} on turn {trace.turns}; saved {sys.argv[1]}")
else:
    viewer.watch(policies, env.rules, seed=0, title=title)
