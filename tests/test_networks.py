import torch

from adairl_lite.networks import mlp, seeded


def test_a_seed_fixes_a_network_and_leaves_torch_as_it_was():
    def outputs(seed):
        with seeded(seed):
            return mlp(3, 8, 2)(torch.ones(3))

    state, threads = torch.get_rng_state(), torch.get_num_threads()
    assert torch.equal(outputs(0), outputs(0)) and not torch.equal(outputs(0), outputs(1))
    assert torch.equal(torch.get_rng_state(), state) and torch.get_num_threads() == threads
