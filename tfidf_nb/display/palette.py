"""The colours of groups and topics on a map."""

#: Fifty colours for light and dark themes. The first five are adapted from Okabe and Ito's. From
#: the eleventh, each maximizes its minimum Oklab distance to the preceding colours.
PALETTE = (
    *("#2b8fd0", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#8c6fd6", "#5fc6d8", "#a3a725"),
    *("#a9714b", "#e8566c", "#980878", "#00f080", "#0048d0", "#e8b8f8", "#306800", "#585880"),
    *("#a81800", "#c0d898", "#f878f8", "#7830c0", "#c838b0", "#f8a098", "#00c038", "#98a0f8"),
    *("#785010", "#007870", "#a05880", "#788000", "#c81060", "#a8d000", "#4068f8", "#70c888"),
    *("#c09878", "#f0c818", "#00e8d0", "#c068f8", "#009000", "#0070b0", "#f858b8", "#60a0a8"),
    *("#08b0f8", "#7878a0", "#884050", "#f87850", "#d82018", "#c8a0c8", "#a8d0f8", "#5858c0"),
    *("#809068", "#f888c0"),
)
