"""Each example's title and story. The Start page shows these before pandas is loaded."""

STORIES = {
    "heater": (
        "Heater",
        "Find a heater's dead times and time constants, and see the true ones beside them.",
    ),
    "river": ("River", "Forecast tomorrow's flow from the rain, the weather and the flow so far."),
    "soft-sensor": (
        "Soft sensor",
        "Infer a column's impurity from slow, related tags with dead times.",
    ),
    "classes": (
        "Pump states",
        "Tell healthy, worn and cavitating pumps apart from their inspections.",
    ),
}
