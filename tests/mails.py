"""Mail messages for tests."""

ADA = "Ada Byron <ada@example.org>"


def message(day, sender, subject, body="Bearings grind", **headers):
    fields = {"From": sender, "Subject": subject, "Date": f"{day} Mar 2021 10:00:00 +0100"}
    fields |= {"Message-ID": f"<m{day}@mail.example.org>"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    lines = [f"{name}: {value}" for name, value in fields.items() if value]
    return "\n".join(
        [f"From ada at example.org  Mon Mar  {day} 09:00:00 2021", *lines, "", body, "", ""]
    )
