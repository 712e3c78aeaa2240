"""How every model here is optimised."""

from dataclasses import dataclass

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from transformers import get_linear_schedule_with_warmup

from rexkg.errors import require_share


@dataclass(frozen=True)
class Optimization:
    encoder_lr: float = 3e-4
    head_lr: float = 2e-3
    warmup: float = 0.1
    weight_decay: float = 0.01
    beta2: float = 0.999

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            require_share(f"optimizer.{name}", value)


class Optimized(LightningModule):
    """AdamW, with one rate for the weights whose names hold `pretrained_part` and another for the rest."""

    pretrained_part: str
    stage: str  # the folder of its checkpoints
    monitor: str  # the best checkpoint has the highest

    def __init__(self, optimization: Optimization, seed: int = 0) -> None:
        super().__init__()
        self.optimization, self.seed = optimization, seed

    def on_train_epoch_start(self) -> None:
        # Dropout then depends on the seed and the epoch alone, so a resumed run ends as an unbroken one.
        torch.manual_seed(hash((self.seed, self.current_epoch, self.global_rank)))

    def configure_optimizers(self) -> OptimizerLRScheduler:
        settings = self.optimization
        trained = [(self.pretrained_part in name, own) for name, own in self.named_parameters() if own.requires_grad]
        groups = [
            {"params": [weight for is_pretrained, weight in trained if is_pretrained == pretrained], "lr": lr}
            for pretrained, lr in ((True, settings.encoder_lr), (False, settings.head_lr))
        ]
        # A fused step would unscale fp16 gradients only after they were clipped.
        fused = self.trainer.precision != "16-mixed"
        optimizer = torch.optim.AdamW(
            groups, betas=(0.9, settings.beta2), weight_decay=settings.weight_decay, fused=fused
        )
        steps = int(self.trainer.estimated_stepping_batches)
        schedule = get_linear_schedule_with_warmup(optimizer, int(settings.warmup * steps), steps)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimizer under any mixed precision.
        torch.nn.utils.clip_grad_norm_(self.parameters(), max_norm=1.0)

    def own_share[Item](self, batch: list[Item]) -> list[Item]:
        """Processes share out each batch, so that any number of them takes the same steps as one."""
        return batch[self.global_rank :: self.trainer.world_size]
