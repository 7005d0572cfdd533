"""Train a pack with Stable-Baselines3's PPO against the thesis's best prey. The predators share a network."""

import argparse

import torch
from stable_baselines3 import PPO

from coevolution.games import pursuit
from pursuit_env import Batched, Shaping, parallel_env, recording, traces
from pursuit_env.sb3 import TeamVecEnv

PREY, DISCOUNT = "thesis/conr-prey", 0.99

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=5_000_000, help="predator steps to train for")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument(
    "--save", metavar="FILE", help="save a match of the trained pack: .gif, or .json to replay"
)
arguments = parser.parse_args()

torch.set_num_threads(1)  # The network is too small to gain from more.
prey = pursuit.load_policy(PREY)
model = PPO(
    "MlpPolicy",
    TeamVecEnv(1_024, "predator", prey, shaping=Shaping(discount=DISCOUNT)),
    n_steps=32,
    batch_size=2_048,
    n_epochs=2,
    learning_rate=2e-3,
    gamma=DISCOUNT,
    gae_lambda=0.9,
    ent_coef=0.01,
    policy_kwargs={"activation_fn": torch.nn.ReLU},
    seed=arguments.seed,
    device="cpu",
)
pack = Batched(lambda observations: model.predict(observations, deterministic=True)[0])

while model.num_timesteps < arguments.steps:
    model.learn(min(arguments.steps - model.num_timesteps, 500_000), reset_num_timesteps=False)
    score = pursuit.match(pack, PREY, matches=1_000, seed=arguments.seed + 1)
    print(f"After {model.num_timesteps:,} steps the pack captures {score}", flush=True)

if arguments.save:
    env = parallel_env()
    recording.save(
        traces.record(env, dict.fromkeys(env.possible_agents, pack) | {"prey_0": prey}), arguments.save
    )
