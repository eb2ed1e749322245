"""The networks that are trained here, as plain `nn.Module`s."""
