"""What the widgets share: the theme, keyboard isolation, bundling, traits and the snapshot."""
