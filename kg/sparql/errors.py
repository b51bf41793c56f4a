"""Why a query got no answer, each with its HTTP status."""

from ontologies.errors import EnseigneError, InputError, ServiceError


class QuerySyntaxError(InputError):
    status = 400


class QueryRefusedError(InputError):
    status = 403


class FormatError(InputError):
    status = 406


class ResultTooLargeError(InputError):
    status = 422


class StoreError(EnseigneError):
    status = 500


class RemoteStoreError(ServiceError):
    status = 502


class BusyError(EnseigneError):
    status = 503


class QueryTimeoutError(EnseigneError):
    status = 504


class QueryMemoryError(EnseigneError):
    status = 507
