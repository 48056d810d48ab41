"""Reading `/metrics` as Prometheus does."""

from prometheus_client.parser import text_string_to_metric_families


def parsed(text):
    """`{(name, *label values): value}`, with the labels in the order of their names."""
    return {
        (sample.name, *(value for _, value in sorted(sample.labels.items()))): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


async def samples(client):
    return parsed((await client.get("/metrics")).raise_for_status().text)
