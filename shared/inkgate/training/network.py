"""A small U-Net. Nearly all its work is done at a quarter of the resolution or less."""

from torch import Tensor, empty, nn
from torch.nn import functional


class Network(nn.Module):
    """From darkness in three colours, the log-odds that each pixel holds pen, and other ink."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                _layer(3, 16, size=5, stride=2),
                nn.Sequential(_layer(16, 32, stride=2), _layer(32, 32)),
                nn.Sequential(_layer(32, 48, stride=2), _layer(48, 48)),
                nn.Sequential(_layer(48, 64, stride=2), _layer(64, 64)),
            ]
        )
        self.context = nn.Sequential(_layer(64, 64), _layer(64, 64))
        self.narrow = nn.ModuleList(_layer(a, b, size=1) for a, b in ((64, 48), (48, 32), (32, 16)))
        self.up = nn.ModuleList(_layer(width, width) for width in (48, 32, 16))
        self.answer = nn.Conv2d(16, 2 * 4, 1)  # two answers for each of four pixels

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for step in self.down:
            skips.append(x := step(x))
        x = skips.pop() + self.context(x)
        for narrow, up in zip(self.narrow, self.up, strict=True):
            x = up(skips.pop() + functional.interpolate(narrow(x), scale_factor=2))
        return functional.pixel_shuffle(self.answer(x), 2)


class _Convolution(nn.Module):
    """Its weights are kept as a matrix, which is all that the Muon optimiser takes."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: int) -> None:
        super().__init__()
        self.size, self.stride = size, stride
        self.matrix = nn.Parameter(nn.init.kaiming_normal_(empty(outputs, size * size * inputs)))

    def forward(self, x: Tensor) -> Tensor:
        kernels = self.matrix.view(len(self.matrix), self.size, self.size, -1).permute(0, 3, 1, 2)
        return functional.conv2d(x, kernels, stride=self.stride, padding=self.size // 2)


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = _Convolution(inputs, outputs, size, stride)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
