"""The light that a dark disc hides of a limb-darkened star."""

import math

from tessvet.core.kernel import kernel

# The linear and the quadratic coefficient.
LimbDarkening = tuple[float, float]


@kernel
def hidden_light(distance: float, ratio: float, limb_darkening: LimbDarkening, rings: int) -> float:
    """The share of a unit disc's light that a disc of radius `ratio` hides, summed over the rings that it touches."""
    distance = max(distance, 1e-9)
    inner, outer = min(abs(distance - ratio), 1.0), min(distance + ratio, 1.0)
    linear, quadratic = limb_darkening
    hidden = 0.0
    if distance < ratio:  # rings that are wholly hidden have a closed form
        to_limb = 1 - math.sqrt(1 - inner**2)
        dimming = linear * (to_limb**2 / 2 - to_limb**3 / 3) + quadratic * (to_limb**3 / 3 - to_limb**4 / 4)
        hidden = math.pi * (inner**2 - 2 * dimming)
    for ring in range(rings if outer > inner else 0):
        # The rings crowd at both ends, where the hidden arc changes as a square root.
        along = (ring + 0.5) / rings
        radius = inner + (outer - inner) * along**2 * (3 - 2 * along)
        thickness = (outer - inner) * 6 * along * (1 - along) / rings
        half_angle = math.acos(min(max((radius**2 + distance**2 - ratio**2) / (2 * radius * distance), -1.0), 1.0))
        to_limb = 1 - math.sqrt(max(1 - radius**2, 0.0))
        hidden += 2 * half_angle * radius * thickness * (1 - linear * to_limb - quadratic * to_limb**2)
    return hidden / (math.pi * (1 - linear / 3 - quadratic / 6))
