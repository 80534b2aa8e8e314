package dev.tidemark.spring;

import dev.tidemark.work.Handler;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.ScheduledTimer;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;

/** A {@link JobHandler} method: its signature, its payloads as JSON, and the call. A bad one throws, with the reason. */
final class JobMethod {
    private final Method method;
    private final JsonMapper json;
    private final @Nullable JavaType payloadType;

    JobMethod(Class<?> beanType, Method method, JsonMapper json) {
        this.method = method;
        this.json = json;
        List<Type> payloads = Stream.of(method.getGenericParameterTypes())
                .filter(type -> !type.equals(ScheduledTimer.class))
                .toList();
        refuseIf(payloads.size() > 1, "it may take one payload and a ScheduledTimer, and takes " + payloads);
        refuseIf(
                method.getReturnType() != void.class && method.getReturnType() != Outcome.class,
                "it must return void or Outcome, not " + method.getReturnType().getName());
        refuseIf(
                AnnotatedElementUtils.hasAnnotation(method, Async.class)
                        || AnnotatedElementUtils.hasAnnotation(beanType, Async.class),
                "it cannot be @Async, since its job would be done before it had run");
        payloadType = payloads.isEmpty()
                ? null
                : json.constructType(GenericTypeResolver.resolveType(payloads.get(0), beanType));
    }

    private static void refuseIf(boolean isWrong, String why) {
        if (isWrong) {
            throw new IllegalArgumentException(why);
        }
    }

    boolean takesPayload() {
        return payloadType != null;
    }

    byte[] encode(@Nullable Object payload) {
        if (payloadType == null
                ? payload != null
                : payload == null || !ClassUtils.isAssignableValue(payloadType.getRawClass(), payload)) {
            throw new IllegalArgumentException("The handler " + this + " takes "
                    + (payloadType == null ? "no payload" : "a " + payloadType.toCanonical()) + ", not "
                    + (payload == null ? "null" : "a " + payload.getClass().getName()));
        }
        return payloadType == null ? new byte[0] : json.writerFor(payloadType).writeValueAsBytes(payload);
    }

    /** Calls the method through the bean's proxy, if it has one, so that its advice applies. */
    Handler<ScheduledTimer> on(Object bean) {
        refuseIf(
                AopUtils.isCglibProxy(bean) && Modifier.isFinal(method.getModifiers()),
                "it cannot be final, since its bean is proxied");
        Method invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
        ReflectionUtils.makeAccessible(invocable);
        return timer -> {
            Object payload;
            try {
                payload = payloadType == null ? null : json.readValue(timer.payload(), payloadType);
            } catch (JacksonException bad) {
                return undecodable(bad.getOriginalMessage());
            }
            return takesPayload() && payload == null
                    ? undecodable("it is null")
                    : call(invocable, bean, timer, payload);
        };
    }

    private Outcome undecodable(String why) {
        return Outcome.dead("The payload does not decode for " + this + ": " + why);
    }

    private Outcome call(Method invocable, Object bean, ScheduledTimer timer, @Nullable Object payload)
            throws Exception {
        Object[] arguments = Stream.of(method.getParameterTypes())
                .map(type -> type == ScheduledTimer.class ? timer : payload)
                .toArray();
        try {
            Object result = invocable.invoke(bean, arguments);
            return method.getReturnType() == void.class ? Outcome.DONE : (Outcome) result;
        } catch (InvocationTargetException thrown) {
            ReflectionUtils.rethrowException(thrown.getTargetException());
            throw thrown;
        }
    }

    static String nameOf(Method method) {
        return ClassUtils.getQualifiedMethodName(method);
    }

    @Override
    public String toString() {
        return nameOf(method);
    }
}
