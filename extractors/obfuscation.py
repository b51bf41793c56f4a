"""Undoing what sites do to hide e-mail addresses from robots."""


def cloudflare_email(code: str) -> str:
    """Cloudflare writes hexadecimal bytes, each XORed with the first."""
    try:
        key, *hidden = bytes.fromhex(code)
        return bytes(byte ^ key for byte in hidden).decode()
    except ValueError:
        return ""
