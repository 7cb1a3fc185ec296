import pytest

from hetero_sentiment import HsentError
from hetero_sentiment.ratings.families.presets import family_for
from hetero_sentiment.ratings.settings import chosen_settings


def resolve(source, device, **given):
    return family_for(chosen_settings(source, device, **given)).settings


def test_auto_follows_the_device():
    assert (resolve(None, device="cpu").preset, resolve(None, device="cuda").preset) == ("fast", "best")


def test_the_papers_settings():
    config = resolve(None, device="cpu", preset="paper")
    assert (config.encoder, config.width, config.max_tokens) == ("roberta-base", 768, 512)
    assert (config.pretrain_epochs, config.epochs, config.batch_size, config.learning_rate) == (
        100,
        10,
        32,
        2e-5,
    )
    assert resolve(None, device="cpu", preset="paper", without="text").epochs == 100


def test_flags_override_the_file_which_overrides_the_preset(tmp_path):
    path = tmp_path / "run.toml"
    path.write_text('preset = "best"\nepochs = 5\nseed = 1\nwithout = ["ngrams"]', encoding="utf-8-sig")
    config = resolve(path, device="cpu", seed=2, epochs=None)
    assert (config.fine_tune, config.epochs, config.seed, config.without) == (True, 5, 2, ("ngrams",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epoch = 3", 'Did you mean "epochs"'),
        ('epochs = "3"', "epochs: Input should be a valid integer"),
        ("epochs = true", "epochs: Input should be a valid integer"),
        ("epochs = 0", "epochs: .* greater than 0"),
        ("learning_rate = nan", "learning_rate: .* finite"),
        ("node_dropout = 2", "node_dropout: .* equal to 0.9"),
        ('preset = "quick"', "auto, fast, best, paper"),
        ('without = ["text", "graph"]', "nothing to learn"),
        ('without = "words"', "without.0: Input should be 'graph', 'text'"),
        ("epochs =", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    with pytest.raises(HsentError, match=message):
        resolve(tmp_path / "run.toml", device="cpu")
