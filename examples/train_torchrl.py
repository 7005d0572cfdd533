"""Train a pack with TorchRL's PPO against the thesis's best prey. The predators share a network."""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from coevolution.games import pursuit
from pursuit_env import Batched, Shaping, Tack, TeamVectorEnv

PREY, DISCOUNT = "thesis/conr-prey", 0.99
PREDATORS, ROLLOUT, MINIBATCH, EPOCHS = 1_024, 32, 2_048, 2

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--updates", type=int, default=150)
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()

torch.set_num_threads(1)  # The networks are too small to gain from more.
torch.manual_seed(arguments.seed)
worlds = TeamVectorEnv(
    PREDATORS,
    "predator",
    pursuit.load_policy(PREY),
    shaping=Shaping(discount=DISCOUNT),
    autoreset_mode="SameStep",
)
env = GymWrapper(worlds, categorical_action_encoding=True)
env.set_seed(arguments.seed)

layers = {"in_features": env.observation_spec["observation"].shape[-1], "num_cells": [64, 64]}
network = MLP(out_features=len(Tack), activation_class=torch.nn.ReLU, **layers)
actor = ProbabilisticActor(
    TensorDictModule(network, ["observation"], ["logits"]),
    in_keys=["logits"],
    distribution_class=torch.distributions.Categorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(out_features=1, activation_class=torch.nn.ReLU, **layers), ["observation"])
advantage = GAE(gamma=DISCOUNT, lmbda=0.9, value_network=critic, average_gae=True)
ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01)
optimiser = torch.optim.Adam(ppo.parameters(), lr=2e-3)

frames = PREDATORS * ROLLOUT
collector = Collector(
    env,
    actor,
    frames_per_batch=frames,
    total_frames=frames * arguments.updates,
    auto_register_policy_transforms=False,
)
for rollout in collector:
    with torch.no_grad():
        samples = advantage(rollout).reshape(-1)
    for _ in range(EPOCHS):
        for rows in torch.randperm(frames).split(MINIBATCH):
            losses = ppo(samples[rows])
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimiser.step()

pack = Batched(lambda observations: network(torch.from_numpy(observations)).argmax(dim=1).numpy())
score = pursuit.match(pack, PREY, matches=1_000, seed=arguments.seed + 1)
print(f"After {arguments.updates} updates the pack captures {score}")
