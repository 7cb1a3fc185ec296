"""The smallest rating model: a linear layer on the n-grams' text scores and the user's degree."""

import torch

from hetero_sentiment.ratings.families.family import Family, Output, Stage


class ToyNetwork(torch.nn.Linear):
    def forward(self, batch, text):
        return Output(super().forward(batch))


class Toy(Family):
    inputs, text_input = ("graph", "text", "ngrams"), None

    @staticmethod
    def defaults(settings):
        return {"epochs": 3}

    def sampler(self, graph, scale):
        def sample(batch):
            degree = torch.from_numpy(graph.degrees["user"][batch.nodes("user"), None]).float().log1p()
            return torch.cat([torch.from_numpy(batch.reviews.scores), degree], 1)

        return sample

    def network(self, graph, scale, text_width):
        return ToyNetwork(graph.edges.scores.shape[1] + 1, len(scale))

    def stages(self, reviews):
        return [Stage("toy", self.settings.epochs, batch_size=16, learning_rate=0.05)]
